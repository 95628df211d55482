// Tasks, keys and sweeps that release 90c89d2 left on a platform. These values never change.

#include "task/task_file.hpp"
#include "tests/support/mock_server.hpp"
#include "tests/support/release.hpp"

namespace ml_task::test {
namespace {

constexpr const char* fit_id = "t-20261226155441-j73m7";
constexpr const char* outcomes = "Outcomes: [{StartAfter: 0, RunFor: 0, Log: [loss=0.5]}]\n";

enum class Home : std::uint8_t { Same, Other };

/// A user whose server has the release's tasks. The same home has its journals and records too.
class Veteran : public User {
 public:
  explicit Veteran(Home home, const std::string& more_scenario = "") {
    copy_released_project(*this);
    copy_released(*this, "platform/server", "mock/state");
    renew_server_state(this->home() / "mock/state");
    server_.emplace(*this, outcomes + more_scenario, Strings{"--port", "0"});
    if (home == Home::Other) {
      return;
    }
    copy_released(*this, "platform/state", ".local/state/ml_task");
    const ReleasedRecords records(*this, "http://127.0.0.1:8765 cn-beijing ",
                                  environment["ML_TASK_ENDPOINT"] + " cn-beijing ");
    records.move_journals();
    for (const char* const name : {"fit", "every-key", "with-env", "with-git"}) {
      records.move_record_of_key(name, "build-42");
    }
    records.move_record_of_key("flaky", "nightly");
    records.move_record_without_key("unsettled", "8b76118b7cbabf55");
  }

  /// Runs ml_task with words that are separated by spaces.
  Result type(const std::string& words) { return run(split(words, ' ')); }

  /// The names of the tasks that have been created since the release, sorted.
  [[nodiscard]] Strings created() const {
    Strings names;
    for (const Json& request : server_->creates()) {
      names.push_back(request["Name"]);
    }
    std::ranges::sort(names);
    return names;
  }

 private:
  std::optional<MockServer> server_;
};

Task readable_task_in(const std::string& text) {
  const TaskFile file(make_source("task.yaml", text));
  REQUIRE(file.is_readable());
  return file.task();
}

void check_keys_find_their_tasks(Veteran& user) {
  CHECK(user.type("submit -c task.yaml --key build-42").task_id() == fit_id);
  CHECK(user.type("submit -c every_key.yaml --no-check --key build-42").task_id() ==
        "t-20261226155441-vc4y0");
  const std::string flaky = "submit -c task.yaml --task_name flaky --key nightly";
  CHECK(user.type(flaky).task_id() == "t-20261226155441-lc7m2");  // its second attempt
  CHECK(user.created().empty());
  CHECK_EXIT(user.type("submit -c task.yaml --key build-42 --set Priority=6"), 2);
  CHECK_EXIT(user.type(flaky + " --rerun-failed"), 0);
  CHECK(user.created() == Strings{"flaky"});
}

}  // namespace

TEST_CASE("90c89d2: the server's state opens with its keys and tasks and logs") {
  Veteran user(Home::Other);
  CHECK(user.environment["VOLC_ACCESSKEY"] == "AKMADEUP");
  CHECK(user.task_ids().size() == 15);
  CHECK(user.field(fit_id, "Status") == "Success");
  CHECK(user.field("t-20261226155441-vvlcy", "ExitCode") == 1);
  CHECK(user.field("t-20261226155441-b5gsz", "Status") == "Killed");
  CHECK(user.type("logs t-20261226155441-omr4g").out == "loss=0.5\nloss=0.125\nloss=0.25\n");
}

TEST_CASE("90c89d2: a task's marker and ML_TASK_SETTINGS give back every key") {
  Veteran user(Home::Other);
  const Task task = readable_task_in(user.type("export t-20261226155441-vc4y0 --stdout").out);
  CHECK(task.description == "all of them");
  CHECK(task.tags == Strings{"first", "第二"});
  CHECK((task == readable_task_in(*read_file(released("every_key_exported.yaml")))));
}

TEST_CASE("90c89d2: a code archive unpacks and the same code has the same name") {
  Veteran user(Home::Other);
  const std::string id = fit_id;
  const std::string location =
      "tos://ml-task-code/ml_task/code/v1/"
      "bb4aa64be15aa7d1ac39dcc632a7a99aa9be35944a5767093a46e9102af964d7/code.tar.gz";
  const Task task = readable_task_in(user.type("export --stdout " + id).out);
  CHECK(task.entrypoint == "python3 train.py");
  CHECK(task.code_path == location);
  CHECK(task.storages.empty());
  CHECK(task.envs.empty());
  CHECK_EXIT(user.shell("ml_task export --code $1; diff -r code $1_code >&2", {id}), 0);
  CHECK(user.type("upload code/ --dry-run -o json").json()["Location"] == location);
}

TEST_CASE("90c89d2: a key finds its task by the marker alone") {
  Veteran user(Home::Other);
  check_keys_find_their_tasks(user);
}

TEST_CASE("90c89d2: a key finds its task by the record alone") {
  Veteran user(Home::Same, "ListingLag: 24h");
  REQUIRE(user.task_ids().empty());
  check_keys_find_their_tasks(user);
}

TEST_CASE("90c89d2: a submit without a key that lost its reply is not sent again") {
  Veteran user(Home::Same);
  const std::string submit = "submit -c task.yaml --task_name unsettled";
  CHECK(user.type(submit).task_id() == "t-20261226155449-k2ihg");
  CHECK(user.created().empty());
  CHECK_EXIT(user.type(submit), 0);
  CHECK(user.created() == Strings{"unsettled"});
}

TEST_CASE("90c89d2: a key finds its task although the release uploaded other files") {
  for (const Home home : {Home::Same, Home::Other}) {
    Veteran user(home);
    const std::string submit = "submit -c task.yaml --key build-42 --task_name ";
    // The release uploaded the env file.
    CHECK(
        user.type(submit + "with-env --set UserCodePath=with_env/ --env-file with_env/private.env")
            .task_id() == "t-20261226155441-bs4qg");
    // It left out a committed file that an ignore rule matches.
    CHECK_EXIT(
        user.shell("umask 022; cd with_git; git init -q; echo '*.bin' >.gitignore; git add -f ."),
        0);
    CHECK(user.type(submit + "with-git --set UserCodePath=with_git/").task_id() ==
          "t-20261226155441-t6elv");
    CHECK(user.created().empty());
  }
}

TEST_CASE("90c89d2: a sweep finds its trials although the release uploaded other files") {
  Veteran user(Home::Same);
  const std::string sweep =
      "sweep run -c trial.yaml --name env --set UserCodePath=with_env/ --env-file "
      "with_env/private.env --param lr=1,2";
  CHECK_EXIT(user.type(sweep), 0);
  CHECK(user.created().empty());
  CHECK_EXIT(user.type(sweep + ",3"), 0);
  CHECK(user.created() == Strings{"env-lr-3"});
}

TEST_CASE("90c89d2: a finished sweep's journal has its metric and its early stops") {
  Veteran user(Home::Same);
  const Json sweeps = user.type("sweep list -o json").json();
  REQUIRE(sweeps.size() == 3);
  CHECK(sweeps[1]["Name"] == "finished");
  CHECK(sweeps[1]["StoppedEarly"] == 3);
  CHECK(sweeps[2]["Name"] == "half");
  CHECK(sweeps[2]["Pending"] == 2);

  Json rows = Json::array();
  for (const Json& trial : user.type("sweep results finished -o json").json()) {
    rows.push_back({trial["Trial"], trial["Parameters"]["lr"], trial["Status"], trial["MetricText"],
                    trial["Steps"]});
  }
  CHECK(rows == Json{{"finished-lr-0p1", "0.1", "Success", "0.125", 3},
                     {"finished-lr-1e-3", "1e-3", "EarlyStopped", "0.25", 2},
                     {"finished-lr-1e-5", "1e-5", "EarlyStopped", "0.75", 1},
                     {"finished-lr-10", "10", "EarlyStopped", "NaN", 1}});
  CHECK_EXIT(user.type("sweep run finished.yaml"), 0);
  CHECK(user.created().empty());
}

TEST_CASE("90c89d2: a half-done sweep submits only what is left") {
  for (const Home home : {Home::Same, Home::Other}) {
    Veteran user(home);
    const Result result = user.type("sweep run half.yaml -o json");
    CHECK_EXIT(result, 0);
    CHECK(user.created() ==
          Strings{"half-lr-0p078111_model-largev2-dac05a3506", "half-lr-0p078111_model-small"});
    std::map<std::string, Json> trials;
    for (const Json& trial : result.json()) {
      trials[trial["Trial"]] = trial;
    }
    CHECK(trials.size() == 4);
    CHECK(trials["half-lr-0p011913_model-small"]["Id"] == "t-20261226155442-82dti");
    CHECK(trials["half-lr-0p011913_model-small"]["Metric"] == 0.25);
    CHECK(trials["half-lr-0p011913_model-largev2-7f53f9599b"]["Id"] == "t-20261226155443-a048f");
  }
}

}  // namespace ml_task::test
