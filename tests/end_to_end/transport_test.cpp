#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {
namespace {

std::string no_jobs(const std::string& /*request*/) {
  return result_reply({{"Items", Json::array()}, {"TotalCount", 0}});
}

/// Makes NAME.pem, with a key and a certificate for `subject` that ca.crt has signed.
Path make_identity(User& user, const std::string& name, const std::string& subject) {
  CHECK_EXIT(user.shell(R"(
    new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "$@"; }
    [ -e ca.crt ] || new -subj /CN=test-ca -keyout ca.key -out ca.crt
    new -subj /CN=server -addext "subjectAltName=$2" -CA ca.crt -CAkey ca.key -keyout key -out crt
    cat key crt >"$1.pem")",
                        {name, subject}),
             0);
  return user.home() / (name + ".pem");
}

}  // namespace

TEST_CASE("HTTPS works with a private CA and only with it") {
  User user;
  const ScriptedServer server(user, no_jobs, make_identity(user, "right", "IP:127.0.0.1"));
  const Result untrusted = user.run({"list"});
  CHECK(untrusted.status == 5);
  CHECK_HAS(untrusted.err, "SSL_CERT_FILE");
  CHECK(server.requests().empty());

  user.environment["SSL_CERT_FILE"] = user.home() / "ca.crt";
  // The host's OpenSSL configuration must not matter, since a static binary cannot load providers.
  user.environment["OPENSSL_CONF"] =
      user.write("openssl.cnf",
                 "openssl_conf = a\n[a]\nalg_section = b\n[b]\ndefault_properties = fips=yes\n");
  const int earlier_connections = server.connections();
  CHECK(user.run({"list", "-o", "json"}).out == "[]\n");
  CHECK(server.requests().size() > 1);
  CHECK(server.connections() == earlier_connections + 1);
}

TEST_CASE("a certificate for another host is refused") {
  User user;
  const ScriptedServer server(user, no_jobs, make_identity(user, "wrong", "DNS:other.example.com"));
  user.environment["SSL_CERT_FILE"] = user.home() / "ca.crt";
  const Result result = user.submit(task_running("true"), {"--no-check", "-q", cpu_queue});
  CHECK_EXIT(result, 5);
  CHECK_HAS(result.err, "nothing was created");
  CHECK(server.requests().empty());
}

TEST_CASE("an error gives the cause and the request id and the next step") {
  User user;
  const MockServer server(user);
  user.environment["VOLC_SECRETKEY"] = "wrong";
  const Result result = user.run({"list"});
  CHECK(result.status == 4);
  CHECK_HAS(result.err, "SignatureDoesNotMatch, HTTP 401, request id 2");
  CHECK_HAS(result.err, "help: check the keys");
}

TEST_CASE("an error is an error even with HTTP 200 and cannot drive the terminal") {
  User user;
  const ScriptedServer server(
      user, [](const std::string&) { return error_reply(200, "Odd", "\x1b[2Jno"); });
  const Result result = user.run({"list", "-o", "json"});
  CHECK(result.status == 1);
  CHECK(result.out.empty());
  CHECK_LACKS(result.err, "\x1b");
}

TEST_CASE("a redirect is not followed") {
  User user;
  const ScriptedServer server(
      user, [](const std::string&) { return http_reply(307, "", "Location: /elsewhere\r\n"); });
  CHECK_EXIT(user.run({"list", "--all"}), 5);
  CHECK(server.requests("/elsewhere").empty());
}

TEST_CASE("a status that we do not know is shown and is no end") {
  User user;
  const ScriptedServer server(user, [](const std::string&) {
    return result_reply({{"Id", "t-1"}, {"Status", {{"State", "Hibernating"}}}});
  });
  CHECK(user.run({"get", "t-1", "-o", "json", "--format", "Status,ExitCode"}).out ==
        "[{\"Status\":\"Hibernating\",\"ExitCode\":null}]\n");
}

TEST_CASE("reads are tried again") {
  User user;
  const MockServer server(user,
                          "Faults: [{Kind: Throttle, Times: 1}, {Kind: ServerError, Times: 1}, "
                          "{Kind: CutReply, Times: 1}]");
  CHECK(user.run({"list", "--all", "-o", "json"}).out == "[]\n");
  CHECK(server.exchanges().size() == 4);
}

TEST_CASE("a request that takes too long is given up") {
  User user;
  const MockServer server(user, "Faults: [{Kind: Delay, Delay: 1h}]");
  user.environment["ML_TASK_REQUEST_TIMEOUT"] = "100ms";
  const Result result = user.run({"list", "--all"});
  CHECK(result.status == 5);
  CHECK_HAS(result.err, "timed out");
}

TEST_CASE("a listing pages by itself") {
  User user;
  const MockServer server(user, quick_tasks);
  user.write("task.yaml", task_running("true"));
  CHECK_EXIT(
      user.shell("for n in $(seq 205); do ml_task submit -c task.yaml -n n$n --no-check; done"), 0);
  CHECK(user.task_ids().size() == 205);
  CHECK(user.run({"list", "--all", "--offset", "99", "--limit", "2", "-o", "json", "--format",
                  "Name"})
            .out == "[{\"Name\":\"n106\"},{\"Name\":\"n105\"}]\n");
}

}  // namespace ml_task::test
