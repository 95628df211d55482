// Finding and saving keys.

#include "config/credentials.hpp"

#include "tests/support/documents.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

AccessKeys keys_found_in(const std::string& credentials, const Profile& profile,
                         Variables environment = {}) {
  User user;
  user.write(".volc/credentials", credentials);
  environment["HOME"] = user.home();
  return find_credentials(profile, environment).keys;
}

}  // namespace

TEST_CASE("config: keys come from the environment unless the flag picks a section") {
  struct Row {
    Profile profile;
    Variables environment;
    std::string id;
  };
  const std::string file =
      "[default]\naccess_key_id = default\nsecret_access_key = s\n"
      "[team]\naccess_key_id = team\nsecret_access_key = s\n";
  const Variables short_names{{"VOLC_ACCESSKEY", " env\n"}, {"VOLC_SECRETKEY", "s"}};
  const Variables long_names{{"VOLC_ACCESS_KEY_ID", "long"}, {"VOLC_SECRET_ACCESS_KEY", "s"}};
  for (const Row& row :
       std::vector<Row>{{{.name = "other"}, {}, "default"},
                        {{.name = "team"}, {}, "team"},
                        {{.name = "default", .credentials = "team"}, {}, "team"},
                        {{.name = "team"}, short_names, "env"},
                        {{.name = "team"}, long_names, "long"},
                        {{.name = "team", .named_by_flag = true}, short_names, "team"},
                        {{.name = "other", .named_by_flag = true}, short_names, "env"}}) {
    CHECK(keys_found_in(file, row.profile, row.environment).id == row.id);
  }
  CHECK(find_credentials({.name = "default"}, short_names).keys.id == "env");  // It needs no HOME.
}

TEST_CASE("config: a credentials file is read as people save it") {
  for (const std::string file :
       {"\uFEFF[default]\r\naccess_key_id=id\r\nsecret_access_key=c2U=\r\n",
        "[ DEFAULT ] # mine\n  Access_Key_Id : 'id'\nsecret_access_key = \"c2U=\" ; note",
        "[default]\naccess_key_id\u00A0=\u00A0id\u00A0\nsecret_access_key = c2U=\t# note",
        "[default]\naccess_key_id = old\naccess_key_id = id\nsecret_access_key = c2U=\n"
        "# access_key_id = comment\n[other]\naccess_key_id = other"}) {
    INFO(file);
    CHECK(keys_found_in(file, {.name = "default"}) == AccessKeys{"id", "c2U="});
  }
}

TEST_CASE("config: missing or damaged keys are an error that does not show them") {
  struct Row {
    std::string file;
    Variables environment;
    std::string error;
  };
  for (const Row& row : std::vector<Row>{
           {"", {}, "no credentials in the environment or in section [default]"},
           {"[default]\nsecret_access_key = hunter2", {}, "has no `access_key_id = ...` line"},
           {"[default]\naccess_key_id = a", {}, "has no `secret_access_key = ...` line"},
           {"[default]\naccess_key_id = a\nsecret_access_key = “hunter2”", {}, "not ASCII"},
           {"",
            {{"VOLC_SECRETKEY", "hunter2"}},
            "VOLC_SECRETKEY is set, but VOLC_ACCESSKEY is not"},
           {"",
            {{"VOLC_ACCESSKEY", "a"}, {"VOLC_SECRET_ACCESS_KEY", "hunter2"}},
            "VOLC_ACCESSKEY is set, but VOLC_SECRETKEY is not"},
           {"", {{"VOLC_ACCESSKEY", "a b"}, {"VOLC_SECRETKEY", "hunter2"}}, "holds a space"}}) {
    const std::string error = error_of_kind(ErrorKind::Configuration, [&] {
      keys_found_in(row.file, {.name = "default"}, row.environment);
    });
    CHECK_HAS(error, row.error);
    CHECK_LACKS(error, "hunter2");
  }
}

TEST_CASE("config: saving keys drops an old token and keeps every other line") {
  User user;
  user.write(".volc/credentials", "# mine\n[a]\nsession_token = old\nextra = 1\n\n[b]\nx = 2\n");
  save_credentials("a", {"id", "secret"}, "cn-a", user.environment);
  save_credentials("c", {"id", "secret", "token"}, "cn-c", user.environment);
  CHECK(user.read(".volc/credentials") ==
        "# mine\n[a]\nextra = 1\naccess_key_id = id\nsecret_access_key = secret\n\n[b]\nx = 2\n\n"
        "[c]\naccess_key_id = id\nsecret_access_key = secret\nsession_token = token\n");
  CHECK(user.read(".volc/config") == "[a]\nregion = cn-a\n\n[c]\nregion = cn-c\n");
}

TEST_CASE("config: saving keys leaves a config file that is meant as JSON as it is") {
  for (const std::string json : {R"({"ak": "a", "sk": "s"})", "// mine\n  {\"ak\": \"a\",\n"}) {
    User user;
    user.write(".volc/config", json);
    save_credentials("default", {"id", "secret"}, "cn-a", user.environment);
    CHECK(user.read(".volc/config") == json);
    CHECK(find_credentials({.name = "default"}, user.environment).keys.id == "id");
  }
}

TEST_CASE("config: a region can only be part of a host name") {
  CHECK_NOTHROW(check_region("ap-southeast-1"));
  for (const std::string region : {"", "CN-Beijing", "a.example/", "a\nb"}) {
    CHECK_HAS(error_of_kind(ErrorKind::Configuration, [&] { check_region(region); }),
              "is not a region");
  }
}

}  // namespace ml_task::test
