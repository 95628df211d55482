// Roles, and credentials from the vendor's other tools, through the real binary.

#include <fmt/core.h>

#include <thread>

#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {
namespace {

constexpr const char* ci_role = "trn:iam::2000000000:role/ci";
constexpr const char* oidc_exchange = "AssumeRoleWithOIDC";

/// A user of the built-in server whose environment does not have its keys.
struct KeylessUser {
  explicit KeylessUser(const std::string& scenario = quick_tasks) : server(user, scenario) {}

  void use_oidc() {
    user.environment["VOLCENGINE_OIDC_ROLE_TRN"] = ci_role;
    user.environment["VOLCENGINE_OIDC_TOKEN_FILE"] = user.write("token", secret + ".0\n");
  }

  void write_ve_profile(Json profile) {
    profile.update({{"access-key", id}, {"secret-key", secret}});
    user.write(".volcengine/config.json",
               to_compact_json({{"current", "p"}, {"profiles", {{"p", profile}}}}));
  }

  [[nodiscard]] std::size_t exchanges() const { return server.requests(oidc_exchange).size(); }

  User user;
  MockServer server;
  std::string id = user.environment.extract("VOLC_ACCESSKEY").mapped();
  std::string secret = user.environment.extract("VOLC_SECRETKEY").mapped();
};

}  // namespace

TEST_CASE("credentials: CI submits with OIDC alone and a re-run finds its task") {
  KeylessUser ci;
  ci.use_oidc();
  const std::string policy = R"({"Statement": [{"Action": ["a+b&c=*"]}]})";
  ci.user.environment["VOLCENGINE_OIDC_ROLE_POLICY"] = policy;
  ci.user.write("code/train.py", "");
  const std::string task = task_running("true", "UserCodePath: code/\nRemoteMountCodePath: /code");
  const Result first = ci.user.submit(task, {"--key", "7", "--follow", "--log-level", "debug"});
  CHECK_EXIT(first, 0);
  CHECK_HAS(first.out, numbered_lines(3));
  CHECK_LACKS(first.err, ci.secret);
  CHECK(ci.exchanges() == 1);
  CHECK(ci.server.requests(oidc_exchange).at(0)["Policy"] == policy);
  CHECK(ci.user.shell("grep -rlF \"$1\" . --exclude-dir=mock", {ci.secret}).out == "./token\n");

  CHECK_EXIT(ci.user.shell("rm -r .local"), 0);
  CHECK_EXIT(ci.user.submit(task, {"--key", "7"}), 0);
  CHECK(ci.server.creates().size() == 1);
}

TEST_CASE("credentials: a wait outlasts both its role's keys and its OIDC token") {
  KeylessUser ci("TokenLifetime: 2s\nOutcomes: [{StartAfter: 0, RunFor: 5s, NumberedLines: 20}]");
  ci.use_oidc();
  const std::jthread issuer([&](const std::stop_token& stop) {
    for (int token = 1; !stop.stop_requested(); ++token) {
      replace_file(ci.user.home() / "token", fmt::format("{}.{}", ci.secret, token));
      pause_for(Duration(200));
    }
  });
  const Result result = ci.user.submit(task_running("true"), {"--follow"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.out, numbered_lines(20));
  CHECK(ci.exchanges() >= 3);
  CHECK(ci.server.creates().size() == 1);
}

TEST_CASE("credentials: a wait says so when its OIDC token has expired") {
  KeylessUser ci(std::string("TokenLifetime: 2s\n") + endless_tasks);
  ci.use_oidc();
  const Result result = ci.user.submit(task_running("true"), {"--wait"});
  CHECK_EXIT(result, 4);
  CHECK_HAS(result.err, "/token has not expired");
}

TEST_CASE("credentials: a wait survives an outage of the identity service") {
  KeylessUser ci(R"(TokenLifetime: 2s
Outcomes: [{StartAfter: 0, RunFor: 4s}]
Faults: [{Action: AssumeRole, Kind: ServerError, After: 1, Times: 3}])");
  ci.write_ve_profile({{"mode", "ramrolearn"}, {"account-id", "1"}, {"role-name", "trainer"}});
  CHECK_EXIT(ci.user.submit(task_running("true"), {"--wait"}), 0);
  CHECK(ci.server.requests("AssumeRole").size() >= 5);
  CHECK_HAS(to_compact_json(ci.server.exchanges().back()), "trainer");
}

TEST_CASE("credentials: a role's keys are renewed once if refused and never for a missing right") {
  for (const auto& [code, exchanges] : {std::pair("AccessDenied", 1), {"InvalidSecretToken", 2}}) {
    KeylessUser ci(fmt::format("Faults: [{{Action: ListJobs, Kind: Deny, Code: {}}}]", code));
    ci.use_oidc();
    CHECK_EXIT(ci.user.run({"list"}), 4);
    CHECK(ci.exchanges() == exchanges);
  }
}

TEST_CASE("credentials: a wrong or missing OIDC token gets no keys and creates nothing") {
  KeylessUser ci;
  ci.use_oidc();
  for (const auto& [token, error] :
       {std::pair("guess.0", "cannot take the role"), {"\n", "token is missing or empty"}}) {
    ci.user.write("token", token);
    const Result result = ci.user.submit(task_running("true"));
    CHECK_EXIT(result, 4);
    CHECK_HAS(result.err, error);
  }
  CHECK(ci.server.exchanges().empty());
}

TEST_CASE("credentials: the OIDC request is an unsigned form and its token is never shown") {
  User user;
  const ScriptedServer identity(user, [](const std::string& /*request*/) {
    return error_reply(400, "InvalidParameter", "bad token header.claims.signature");
  });
  user.environment["VOLCENGINE_OIDC_STS_ENDPOINT"] = user.environment["ML_TASK_ENDPOINT"];
  const ScriptedServer platform(user, [](const std::string& /*request*/) { return ""; });
  user.environment.erase("VOLC_ACCESSKEY");
  user.environment.erase("VOLC_SECRETKEY");
  user.environment.insert(
      {{"VOLCENGINE_OIDC_ROLE_TRN", ci_role},
       {"VOLCENGINE_OIDC_TOKEN_FILE", user.write("token", "\uFEFFheader.claims.signature\r\n")}});
  const Result result = user.run({"list", "--log-level", "debug"});
  CHECK_EXIT(result, 4);
  CHECK_HAS(result.err, "bad token ***");
  CHECK_LACKS(result.err, "claims");
  const std::string request = identity.requests().at(0);
  CHECK(request.starts_with("POST /?Action=AssumeRoleWithOIDC&Version=2018-01-01 "));
  CHECK_HAS(request, "Content-Type: application/x-www-form-urlencoded");
  CHECK_HAS(request,
            "\r\n\r\nDurationSeconds=3600&OIDCToken=header.claims.signature&RoleSessionName=ml-task"
            "&RoleTrn=trn%3Aiam%3A%3A2000000000%3Arole%2Fci");
  CHECK_LACKS(request, "Authorization");
  CHECK(platform.connections() == 0);
}

TEST_CASE("credentials: a command keeps its CLI profile when another becomes current") {
  User user;
  const auto make_current = [&](const std::string& name) {
    Json file{{"current", name}};
    file["profiles"]["a"] = {{"access-key", "AKFIRST"}, {"secret-key", "s"}};
    file["profiles"]["b"] = {{"access-key", "AKSECOND"}, {"secret-key", "s"}};
    user.write(".volcengine/config.json", to_compact_json(file));
  };
  make_current("a");
  const ScriptedServer server(user, [&](const std::string& /*request*/) {
    make_current("b");
    return error_reply(403, "AccessDenied", "no");
  });
  user.environment.erase("VOLC_ACCESSKEY");
  user.environment.erase("VOLC_SECRETKEY");
  CHECK_EXIT(user.run({"list"}), 4);
  CHECK(server.requests("AKSECOND").empty());
  CHECK_EXIT(user.run({"list"}), 4);
  CHECK_FALSE(server.requests("AKSECOND").empty());
}

TEST_CASE("credentials: a config file that is JSON gives its keys and survives configure") {
  KeylessUser old;
  old.user.environment.erase("VOLC_REGION");
  const std::string json =
      fmt::format("\uFEFF\n{{\"ak\":\"{}\",\"sk\":\"{}\"}}", old.id, old.secret);
  old.user.write(".volc/config", json);
  CHECK_EXIT(old.user.run({"list"}), 0);
  const Strings configure{"configure", "--ak", old.id, "--sk", old.secret, "-o", "json"};
  CHECK_EXIT(old.user.run(configure + Strings{"--region", "cn-shanghai"}), 0);
  CHECK(old.user.run(configure).json()["Region"] == "cn-shanghai");
  CHECK(old.user.read(".volc/config") == json);
  CHECK_HAS(old.user.run({"doctor"}).out, "region cn-shanghai");
}

TEST_CASE("credentials: configure uses the CLI's keys where they are") {
  KeylessUser ve;
  ve.user.environment.erase("VOLC_REGION");
  ve.write_ve_profile({{"region", "cn-shanghai"}});
  CHECK_EXIT(ve.user.run({"configure", "--ak", "", "--sk", ""}), 2);
  const Result result = ve.user.run({"configure", "--code-bucket", "team-code", "-o", "json"});
  CHECK_HAS(result.err, "The keys come from profile `p` of");
  CHECK(result.json()["Region"] == "cn-shanghai");
  CHECK_FALSE(path_exists(ve.user.home() / ".volc"));
  CHECK_HAS(ve.user.read(".config/ml_task/config.yaml"), "CodeBucket: \"team-code\"");
  CHECK_LACKS(ve.user.read(".config/ml_task/config.yaml"), "Region");
}

TEST_CASE("credentials: doctor says where refused keys come from") {
  KeylessUser ve;
  ve.user.environment.insert({{"VOLCENGINE_ACCESS_KEY", ve.id}, {"VOLCENGINE_SECRET_KEY", "old"}});
  const Result result = ve.user.run({"doctor"});
  CHECK_EXIT(result, 4);
  CHECK_HAS(result.out, "with the keys from VOLCENGINE_ACCESS_KEY, ListJobs failed");
}

TEST_CASE("credentials: configure saves the cloud and that cloud's default region") {
  KeylessUser bp;
  CHECK_EXIT(bp.user.run({"configure", "--ak", bp.id, "--sk", bp.secret, "--cloud", "BytePlus"}),
             0);
  CHECK_HAS(bp.user.read(".config/ml_task/config.yaml"), "Cloud: \"byteplus\"");
  CHECK_HAS(bp.user.read(".volc/config"), "region = ap-southeast-1");
}

TEST_CASE("credentials: each service is reached at its own endpoint") {
  User user;
  const MockServer server(user, quick_tasks);
  const std::string url = user.environment["ML_TASK_ENDPOINT"];
  const Variables of_server = user.environment;
  const ScriptedServer unused(user, [](const std::string& /*request*/) { return ""; });
  for (const char* const name : {"VOLC_ACCESSKEY", "VOLC_SECRETKEY"}) {
    user.environment[name] = of_server.at(name);
  }
  for (const char* const service : {"API", "IDENTITY", "LOG", "OBJECT"}) {
    user.environment[fmt::format("ML_TASK_{}_ENDPOINT", service)] = url;
  }
  CHECK_EXIT(user.run({"doctor"}), 0);
  CHECK_EXIT(user.run({"list", "--mine"}), 0);
  CHECK(unused.connections() == 0);
}

}  // namespace ml_task::test
