#include "flows/submit/secret_files.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

/// Shaped like PEM, with a body that is no key.
std::string pem(const std::string& kind, const std::string& line_end = "\n") {
  return "-----BEGIN " + kind + "-----" + line_end + std::string(64, 'A') + line_end + "-----END " +
         kind + "-----" + line_end;
}

std::string private_value(const std::string& value) {
  return "Envs: [{Name: A, IsPrivate: true, Value: \"" + value + "\"}]\n";
}

}  // namespace

TEST_CASE("files of secrets are told from ordinary files") {
  struct Case {
    std::string name;
    std::string content;
    std::string secret;
  };
  const std::string variables = "a file of private variables";
  const std::string key = "a private key";
  const std::string task = "a task file with private values";
  const std::vector<Case> cases{
      {".env", "A=1\n", variables},
      {".env.production", "A=1\r\n", variables},
      {"prod.env", "HF_TOKEN=hunter2\n", variables},
      {".envrc", "layout python\nexport API_KEY='hunter2'\n", variables},
      {".env", "", ""},
      {".env.example", "HF_TOKEN=changeme\n", ""},
      {".env.dist", "HF_TOKEN=changeme\n", ""},
      {"versions.env", "CUDA=12.1\n", ""},
      {"id_ed25519", pem("OPENSSH PRIVATE KEY"), key},
      {"deploy", pem("RSA PRIVATE KEY", "\r\n"), key},
      {"both.pem", pem("CERTIFICATE") + pem("PRIVATE KEY"), key},
      {"service-account.json", R"({"private_key": ")" + pem("PRIVATE KEY", "\\n") + "\"}", key},
      {"backup.asc", pem("PGP PRIVATE KEY BLOCK"), key},
      {"id_ed25519.pub", "ssh-ed25519 " + std::string(68, 'A'), ""},
      {"public.key", pem("PUBLIC KEY"), ""},
      {"ca.pem", pem("CERTIFICATE"), ""},
      {"keys.py", "HEADING = '-----BEGIN PRIVATE KEY-----'\n", ""},
      {"task.yaml", private_value("hunter2"), task},
      {"task.yml", "ImageCredential: {RegistryUsername: me, RegistryToken: hunter2}\n", task},
      {"task.yaml", private_value("<secret:A>"), ""},
      {"task.yaml", private_value("${token}"), ""},
      {"task.yaml", private_value(""), ""},
      {"task.yaml", "Envs: [{Name: A, IsPrivate: false, Value: x}]\n", ""},
      {"task.example.yaml", private_value("changeme"), ""},
      {"broken.yaml", "IsPrivate: [\n", ""},
  };
  User user;
  for (const Case& one : cases) {
    INFO(one.name << ": " << one.content);
    user.write(one.name, one.content);
    CHECK(secret_in(user.home(), one.name, false).value_or("") == one.secret);
  }
  user.write("jobs/job.conf", private_value("hunter2"));
  CHECK(secret_in(user.home(), "jobs/job.conf", true) == task);
}

}  // namespace ml_task::test
