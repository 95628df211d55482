// Credentials in the places of the vendor's other tools, and the region that goes with them.

#include <fmt/core.h>

#include "config/credentials.hpp"
#include "tests/support/documents.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

constexpr const char* ve_file = ".volcengine/config.json";

/// A scratch home and an environment, on 2026-01-01.
struct KeyPlaces {
  /// In the JSON, `'` stands for `"`.
  void write(const std::string& name, const std::string& json) {
    user.write(name, replace_all(json, "'", "\""));
  }
  void write_ve_profile(const std::string& members) {
    write(ve_file, "{'current': 'p', 'profiles': {'p': {" + members + "}}}");
  }
  void set(const Variables& more) { user.environment.insert(more.begin(), more.end()); }

  [[nodiscard]] Profile profile() const {
    Diagnostics warnings;
    return load_profile(std::nullopt, user.environment, warnings);
  }
  [[nodiscard]] Credentials found() const { return find_credentials(profile(), user.environment); }
  [[nodiscard]] std::string error() const {
    return error_of_kind(ErrorKind::Configuration, [&] { static_cast<void>(found()); });
  }

  FakeClock clock;
  User user;
};

constexpr const char* two_ve_profiles = R"({'current': 'a', 'profiles': {
    'a': {'access-key': 'a', 'secret-key': 's', 'region': 'cn-a'},
    'b': {'access-key': 'b', 'secret-key': 's'}}})";

}  // namespace

TEST_CASE("config: each place for credentials gives way to those before it") {
  KeyPlaces places;
  Strings origins;
  const auto note = [&] {
    origins.push_back(replace_all(places.found().origin, places.user.home().native(), "~"));
  };
  places.write(".volc/config", "{'ak': 'id', 'sk': 's'}");
  note();
  places.write(".byteplus/config.json", two_ve_profiles);
  note();
  places.write(ve_file, two_ve_profiles);
  note();
  for (const Variables& more : std::vector<Variables>{
           {{"BYTEPLUS_OIDC_ROLE_TRN", "trn"}, {"BYTEPLUS_OIDC_TOKEN_FILE", "file"}},
           {{"BYTEPLUS_ACCESS_KEY", "id"}, {"BYTEPLUS_SECRET_KEY", "s"}},
           {{"VOLCENGINE_OIDC_ROLE_TRN", "trn"}, {"VOLCENGINE_OIDC_TOKEN_FILE", "file"}},
           {{"VOLCSTACK_ACCESS_KEY", "id"}, {"VOLCSTACK_SECRET_ACCESS_KEY", "s"}},
           {{"VOLCENGINE_ACCESS_KEY", "id"}, {"VOLCENGINE_SECRET_KEY", "s"}}}) {
    places.set(more);
    note();
  }
  places.write(".volc/credentials", "[default]\naccess_key_id = id\nsecret_access_key = s\n");
  note();
  places.set({{"VOLC_ACCESSKEY", "id"}, {"VOLC_SECRETKEY", "s"}});
  note();
  CHECK(origins == Strings{"~/.volc/config", "profile `a` of ~/.byteplus/config.json",
                           "profile `a` of ~/.volcengine/config.json", "BYTEPLUS_OIDC_ROLE_TRN",
                           "BYTEPLUS_ACCESS_KEY", "VOLCENGINE_OIDC_ROLE_TRN",
                           "VOLCSTACK_ACCESS_KEY", "VOLCENGINE_ACCESS_KEY",
                           "section [default] of ~/.volc/credentials", "VOLC_ACCESSKEY"});
}

TEST_CASE("config: the other tools' settings do not touch a set-up for volc") {
  KeyPlaces places;
  places.write(".volc/credentials", "[default]\naccess_key_id = id\nsecret_access_key = s\n");
  places.write(ve_file, "{broken");
  places.set({{"VOLCENGINE_ACCESS_KEY", "half"},
              {"VOLCENGINE_SESSION_TOKEN", "token"},
              {"VOLCENGINE_REGION", "cn-other"},
              {"VOLCENGINE_ECS_METADATA", "role"}});
  CHECK(places.found().keys == AccessKeys{"id", "s"});
  CHECK(places.profile().region == "cn-beijing");
}

TEST_CASE("config: a set of variables brings its own token and region and cloud") {
  KeyPlaces places;
  places.set({{"BYTEPLUS_ACCESS_KEY", "bp"},
              {"BYTEPLUS_SECRET_KEY", "s"},
              {"VOLCENGINE_SESSION_TOKEN", "token"},
              {"VOLCENGINE_REGION", "cn-shanghai"}});
  CHECK(places.found().keys == AccessKeys{"bp", "s"});
  CHECK(places.found().cloud == Cloud::BytePlus);
  CHECK(places.profile().region == "ap-southeast-1");
  places.set({{"VOLCENGINE_ACCESS_KEY", " ve\n"}, {"VOLCENGINE_SECRET_KEY", "s"}});
  CHECK(places.found().keys == AccessKeys{"ve", "s", "token"});
  CHECK(places.profile().region == "cn-shanghai");
  places.set({{"ML_TASK_CLOUD", "BytePlus"}, {"VOLC_REGION", "cn-hongkong"}});
  CHECK(places.found().keys.id == "bp");
  CHECK(places.profile().region == "cn-hongkong");
}

TEST_CASE("config: the CLI's profile is chosen as the CLI chooses it") {
  KeyPlaces places;
  places.write(ve_file, "{'profiles': {'default': {'access-key': 'd', 'secret-key': 's'}}}");
  CHECK(places.found().keys.id == "d");
  places.write("elsewhere.json", two_ve_profiles);
  places.set({{"VOLCENGINE_CLI_CONFIG_FILE", places.user.home() / "elsewhere.json"},
              {"VOLCENGINE_REGION", "cn-variable"}});
  CHECK(places.found().keys.id == "a");
  CHECK(places.profile().region == "cn-a");
  places.set({{"VOLCENGINE_PROFILE", "b"}});
  CHECK(places.found().keys.id == "b");
  CHECK(places.profile().region == "cn-variable");
  places.user.environment["VOLCENGINE_PROFILE"] = "c";
  CHECK_HAS(places.error(), "elsewhere.json has no profile `c`");
}

TEST_CASE("config: a profile that names its credentials gets those or none") {
  KeyPlaces places;
  places.write(ve_file, two_ve_profiles);
  places.set({{"VOLCENGINE_ACCESS_KEY", "variable"}, {"VOLCENGINE_SECRET_KEY", "s"}});
  places.write(".config/ml_task/config.yaml", "Profiles: {default: {Credentials: b}}");
  CHECK(places.found().keys.id == "b");
  places.write(".config/ml_task/config.yaml", "Profiles: {default: {Credentials: typo}}");
  CHECK_HAS(places.error(), "no credentials in the environment or in section [typo]");
}

TEST_CASE("config: the CLI's file is read as people save it") {
  for (const std::string file :
       {"\uFEFF{'current':'p',\r\n'profiles':{'p':{'access-key':'id','secret-key':'s'}}}\r\n",
        "{'Current':'p','Profiles':{'p':{'Mode':'AK','Access-Key':' id ','secret-key':'s\\n'}}}",
        "{'current':\u00A0'p','profiles':{'p':{'access-key':'id\u00A0','secret-key':'s',"
        "'session-token':null,'disable-ssl':false}},'sso-session':null}"}) {
    INFO(file);
    KeyPlaces places;
    places.write(ve_file, file);
    CHECK(places.found().keys == AccessKeys{"id", "s"});
  }
}

TEST_CASE("config: the CLI's roles are read with what proves who asks") {
  KeyPlaces places;
  places.write_ve_profile("'mode': 'OIDC', 'role-trn': 'trn', 'oidc-token-file': '/token'");
  CHECK(places.found().role.value().trn == "trn");
  CHECK(places.found().role.value().token_file == "/token");
  places.write_ve_profile(
      "'mode': 'RamRoleArn', 'access-key': 'id', 'secret-key': 's', 'account-id': 21, "
      "'role-name': 'train'");
  CHECK(places.found().role.value().trn == "trn:iam::21:role/train");
  CHECK(places.found().keys == AccessKeys{"id", "s"});
}

TEST_CASE("config: the keys of an SSO login hold until it ends") {
  for (const char* const in_a_minute : {"1767225660", "1767225660000"}) {
    KeyPlaces places;
    places.write_ve_profile(
        fmt::format("'mode': 'sso', 'access-key': 'id', 'secret-key': 's', 'session-token': 't', "
                    "'sts-expiration': {}",
                    in_a_minute));
    CHECK(places.found().keys == AccessKeys{"id", "s", "t"});
    places.clock.advance(Seconds(60));
    CHECK_HAS(places.error(), "has expired");
  }
}

TEST_CASE("config: the keys of a console login hold until it ends") {
  const Json keys{{"access_key_id", "id"}, {"secret_access_key", "s"}, {"session_token", "t"}};
  for (const bool is_quoted : {false, true}) {
    KeyPlaces places;
    places.write_ve_profile("'mode': 'console-login', 'login-session': 'abc'");
    CHECK_HAS(places.error(), "is missing or has expired");
    const Json login{{"access_token", is_quoted ? Json(keys.dump()) : keys},
                     {"issued_at", "2026-01-01T07:50:00+08:00"},
                     {"expires_in", 900}};
    places.user.write(".volcengine/login/cache/a9993e364706816aba3e25717850c26c9cd0d89d.json",
                      login.dump());
    CHECK(places.found().keys == AccessKeys{"id", "s", "t"});
    places.clock.advance(Seconds(300));
    CHECK_HAS(places.error(), "has expired");
  }
}

TEST_CASE("config: credentials that cannot be used are named but never shown") {
  struct Row {
    std::string ve_profile;
    Variables environment;
    std::string error;
  };
  for (const Row& row : std::vector<Row>{
           {"'mode': 'EcsRole'", {}, "the mode `ecsrole`, which ml_task does not support"},
           {"'mode': 'saml'", {}, "the mode `saml`, which ml_task does not support"},
           {"'secret-key': 'hunter2'", {}, "has no `access-key`"},
           {"'secret-key': 'hunter2',", {}, "config.json is not a valid JSON object"},
           {"'access-key': 'a b', 'secret-key': 'hunter2'", {}, "holds a space"},
           {"'mode': 'oidc', 'role-trn': 'trn'", {}, "has no `oidc-token-file`"},
           {"", {{"VOLCENGINE_ECS_METADATA", "role"}}, "asks for this machine's role"},
           {"", {{"VOLCENGINE_OIDC_ROLE_TRN", "trn"}}, "only one of VOLCENGINE_OIDC_ROLE_TRN and"},
           {"", {{"VOLCENGINE_CLI_CONFIG_FILE", "/no/such.json"}}, "which does not exist"},
           {"",
            {{"VOLCENGINE_ACCESS_KEY", "a"}, {"VOLCSTACK_SECRET_KEY", "hunter2"}},
            "VOLCENGINE_ACCESS_KEY is set, but VOLCENGINE_SECRET_KEY is not"}}) {
    KeyPlaces places;
    if (!row.ve_profile.empty()) {
      places.write_ve_profile(row.ve_profile);
    }
    places.set(row.environment);
    CHECK_NOTHROW(static_cast<void>(places.profile()));  // `validate` needs no keys.
    CHECK_HAS(places.error(), row.error);
    CHECK_LACKS(places.error(), "hunter2");
  }
}

}  // namespace ml_task::test
