// Secrets stay secret, and a server's text stays text.

#include <fmt/core.h>

#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {

TEST_CASE("a planted secret is in no output and no cache and no file that others can read") {
  for (const bool is_local : {false, true}) {
    User user;
    std::optional<MockServer> server;
    if (is_local) {
      user.environment.insert({{"ML_TASK_PROFILE", "local"}, {"VOLC_SECRETKEY", "planted-key"}});
    } else {
      server.emplace(user, std::string(quick_tasks) +
                               "Faults: [{Action: CreateJob, Kind: LoseReply, Times: 1}]");
    }
    user.environment["MINE"] = "planted-mine";
    user.environment["REGISTRY_TOKEN"] = "planted-token";
    user.write("project/job.py", "");
    user.write("project/job.sh", "#!/bin/bash\ntest -n \"$MY_TOKEN\"\n");
    user.write("project/.env", "FILED=planted-filed");
    user.write(
        "task.yaml",
        task_running("true ${a}",
                     "Envs: [{Name: OWN, Value: planted-own, IsPrivate: true}]\n"
                     "ImageCredential: {RegistryUsername: me, RegistryToken: planted-token}"));
    const Result result = user.shell(R"sh(umask 000; mv task.yaml project; cd project; exec 2>&1
      m() { ml_task "$@" --log-level debug || echo "FAILED: $*"; }
      given=(--secret-env MINE --env-file .env)
      for format in text json; do
        m validate task.yaml --online -o $format
        m submit -c task.yaml "${given[@]}" --dry-run -o $format
        m submit -c task.yaml "${given[@]}" --follow --key $format -o $format
        id=$(ml_task list --all -o json --format Id | cut -d'"' -f4)
        for verb in get why export logs 'instance list'; do m $verb $id -o $format; done
        OWN=planted-own m rerun $id "${given[@]}" --secret-env OWN --secret-env REGISTRY_TOKEN --wait -o $format
        m list --all -o $format
        m sweep run -c task.yaml --name s --param a=1,2 "${given[@]}" -o $format
        m run job.py -i x -q cpu "${given[@]}" --env HF_TOKEN=planted-typed --save saved -o $format
        MY_TOKEN=planted-script m sbatch job.sh --image x --partition cpu --wait -o $format
      done
      ml_task doctor --log-level debug || true
      rm task.yaml .env; cd
      grep -rlF -e planted- -e "$VOLC_SECRETKEY" .cache project .local/state/ml_task/s* | sed 's/^/HOLDS /'
      find . -type f -perm /077 -exec grep -lF -e planted- -e "$VOLC_SECRETKEY" {} + | sed 's/^/HOLDS /')sh");
    CHECK_EXIT(result, 0);
    CHECK_HAS(result.out, "debug: CreateJob");
    for (const std::string& word :
         Strings{"planted-", "FAILED", "HOLDS", user.environment["VOLC_SECRETKEY"]}) {
      CHECK_LACKS(result.out, word);
    }
  }
}

TEST_CASE("no text from a server drives the terminal") {
  const std::string odd = "x\x1b]0;title\x07\r\u009b2J";
  const Json resource{{"InstanceTypeId", odd}};
  Json item{
      {"Id", odd},
      {"Name", odd},
      {"Description", odd},
      {"CreatedBy", odd},
      {"Family", odd},
      {"GpuType", odd},
      {"Cpu", 1},
      {"MemoryMiB", 1024},
      {"GpuCount", 1},
      {"ZoneIds", {odd}},
      {"ZoneInfo", {{{"ZoneId", odd}, {"StockStatus", odd}}}},
      {"Status", {{"State", "Failed"}, {"Message", odd}, {"SecondaryState", odd}}},
      {"QuotaCapability", {{"GpuCountInfos", {{{"GpuType", odd}, {"Count", 1}}}}}},
      {"Ports", {{{"Name", odd}, {"ExternalIp", odd}}}},
      {"RuntimeConfig",
       {{"Command", odd}, {"Image", {{"Url", odd}}}, {"Envs", {{{"Name", odd}, {"Value", odd}}}}}},
      {"ResourceConfig",
       {{"ResourceQueueId", odd},
        {"Roles", {{{"Name", odd}, {"Replicas", 1}, {"Resource", resource}}}}}}};
  item["List"] = item["Items"] = Json::array({item});
  User user;
  const ScriptedServer server(user, [&](const std::string& request) {
    return contains(request, "SearchLogs")
               ? http_reply(200, Json{{"ListOver", true},
                                      {"Logs", {{{"__content__", odd}, {"__time__", 1}}}}}
                                     .dump())
               : result_reply(item);
  });
  user.environment["ML_TASK_LOG_TOPIC"] = "topic";
  user.write("task.yaml", task_running("true"));
  for (const char* const words : {"get t",
                                  "list --all",
                                  "list --all --format Name,Description",
                                  "instance list t",
                                  "why t",
                                  "wait t",
                                  "export t",
                                  "export t --stdout",
                                  "queue list",
                                  "queue show",
                                  "queue options",
                                  "queue audit",
                                  "flavors",
                                  "devbox list",
                                  "devbox get d",
                                  "service list",
                                  "usage t",
                                  "top t",
                                  "doctor",
                                  "submit -c task.yaml --no-check -q q",
                                  "logs t --download logs",
                                  "cancel --all --all-users --dry-run",
                                  "submit -c task.yaml --no-check --dry-run -q q",
                                  "cancel --all --all-users --yes"}) {
    for (const char* const format : {"text", "json"}) {
      INFO(fmt::format("{} -o {}", words, format));
      const Result result =
          user.run(split(words, ' ') + Strings{"-o", format, "--log-level", "debug"});
      CHECK_HAS(result.err, "debug: ");
      for (const char* const control : {"\x1b", "\x07", "\r", "\u009b"}) {
        CHECK_LACKS(result.out + result.err, control);
      }
    }
  }
}

}  // namespace ml_task::test
