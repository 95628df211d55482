#include <fmt/core.h>

#include <csignal>
#include <set>

#include "tests/support/mock_server.hpp"
#include "util/file_lock.hpp"
#include "util/process.hpp"

namespace ml_task::test {
namespace {

/// Leaves a child in another session, and one that ignores SIGTERM.
constexpr const char* unruly = "setsid sleep 600 & (trap '' TERM; echo up; exec sleep 600) & wait";

struct LocalUser : User {
  LocalUser() { environment["ML_TASK_PROFILE"] = "local"; }

  pid_t server_pid() { return run({"mock", "status", "-o", "json"}).json().at(0)["Pid"]; }
  /// Leaves the state of a server that has run, and no server.
  Path stopped_state() {
    run({"list"});
    Path state = run({"mock", "status", "-o", "json"}).json().at(0)["State"].get<std::string>();
    run({"mock", "stop"});
    return state;
  }
  void await_line(const std::string& id, const std::string& line) {
    eventually("the task prints " + line,
               [&] { return contains(run({"logs", id}).out, line + '\n'); });
  }
};

std::size_t processes_of(const std::string& id) {
  return processes_with_variable("MLP_TASK_ID=" + id).size();
}

std::string mounting(const Path& path, const char* more = "") {
  return fmt::format("Storages: [{{Type: TosFuse, Bucket: data, MountPath: {}{}}}]", path.native(),
                     more);
}

}  // namespace

TEST_CASE("every example runs on this machine") {
  LocalUser user;
  int examples = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("examples"))) {
    if (entry.path().extension() == ".yaml") {
      INFO(entry.path().native());
      CHECK_EXIT(user.run({"validate", "--strict", entry.path()}), 0);
      const Result result = user.shell(R"(cd "$1" && ml_task submit -c "$2" --follow)",
                                       {source_path(""), entry.path()});
      CHECK_EXIT(result, 0);
      CHECK_FALSE(result.out.ends_with("\n\n"));
      ++examples;
    }
  }
  CHECK(examples >= 4);
}

TEST_CASE("commands that race start one server") {
  LocalUser user;
  user.write("task.yaml", task_running("true"));
  std::vector<Process> racers;
  racers.reserve(8);
  for (int i = 0; i < 8; ++i) {
    racers.push_back(user.start({"submit", "-c", "task.yaml"}));
  }
  std::set<std::string> ids;
  for (Process& racer : racers) {
    ids.insert(racer.wait().task_id());
  }
  const Strings listed = user.task_ids();
  CHECK(ids.size() == 8);
  CHECK(ids == std::set(listed.begin(), listed.end()));
  eventually("one server is left", [&] {
    return processes_with_variable("HOME=" + user.home().string()) ==
           std::vector{user.server_pid()};
  });
}

TEST_CASE("a server that is killed as it starts is started again") {
  LocalUser user;
  // While this is held, a new server waits.
  std::optional<FileLock> owner = FileLock::acquire(user.stopped_state() / "owner.lock");
  user.write("task.yaml", task_running("true"));
  Process submit = user.start({"submit", "-c", "task.yaml"});
  std::vector<pid_t> servers;
  eventually("it has started a server", [&] {
    servers = descendants_of(submit.pid());
    return !servers.empty();
  });
  kill(servers.front(), SIGKILL);
  owner.reset();
  const std::string id = submit.wait().task_id();
  CHECK(user.task_ids() == Strings{id});
}

TEST_CASE("a server that leaves for a rival which then dies is started again") {
  LocalUser user;
  const Path state = user.stopped_state();
  // Without its info, the rival is seen by a new server and never by the client.
  std::filesystem::remove(state / "server.json");
  std::optional<FileLock> owner = FileLock::acquire(state / "owner.lock");
  Process list = user.start({"list"});
  std::vector<pid_t> first;
  eventually("it has started a server", [&] {
    first = descendants_of(list.pid());
    return !first.empty();
  });
  std::optional<FileLock> ready = FileLock::acquire(state / "ready.lock");
  eventually("that has left", [&] { return descendants_of(list.pid()) != first; });
  ready.reset();
  owner.reset();
  CHECK_EXIT(list.wait(), 0);
}

TEST_CASE("a server that cannot start says why") {
  LocalUser user;
  user.write(user.stopped_state() / "state.db", std::string(8192, 'x'));
  const Result result = user.run({"list"});
  CHECK_EXIT(result, 5);
  CHECK_HAS(result.err, "the local server did not start: it ended with status 1\n  error: ");
  CHECK_HAS(result.err, "not a database");
}

TEST_CASE("the local server leaves when idle but not while a task runs") {
  LocalUser user;
  user.environment["ML_TASK_LOCAL_IDLE"] = "100ms";
  const std::string id = user.submit(task_running("sleep 1; touch $HOME/done")).task_id();
  eventually("the server has left", [&] { return user.run({"mock", "status"}).status == 5; });
  CHECK(path_exists(user.home() / "done"));
  CHECK(user.field(id, "Status") == "Success");
}

TEST_CASE("no process is left after a cancel") {
  LocalUser user;
  const std::string id = user.submit(task_running(unruly)).task_id();
  user.await_line(id, "up");
  eventually("its children run", [&] { return processes_of(id) >= 3; });
  user.run({"cancel", id});
  user.await_status(id, "Killed");
  CHECK(processes_of(id) == 0);
}

TEST_CASE("no process is left after a deadline even without a server") {
  LocalUser user;
  const std::string id = user.submit(task_running(unruly, "ActiveDeadlineSeconds: 2")).task_id();
  user.await_line(id, "up");
  kill(user.server_pid(), SIGKILL);
  eventually("its processes are gone", [&] { return processes_of(id) == 0; });
  user.await_status(id, "Killed");
}

TEST_CASE("no process is left after a success") {
  LocalUser user;
  const Result result = user.submit(task_running("setsid sleep 600 & echo done"), {"--follow"});
  CHECK_EXIT(result, 0);
  CHECK(processes_of(result.task_id()) == 0);
}

TEST_CASE("a task outlives the server and runs once") {
  LocalUser user;
  const std::string id =
      user
          .submit(task_running(
              "echo before; until [ -e $HOME/go ]; do sleep 0.02; done; echo after; exit 5"))
          .task_id();
  user.await_line(id, "before");
  kill(user.server_pid(), SIGKILL);
  user.write("go", "");
  eventually("the task has ended", [&] { return processes_of(id) == 0; });
  CHECK(user.run({"logs", "-f", id}).out == "before\nafter\n");
  CHECK(user.field(id, "ExitCode") == 5);
}

TEST_CASE("a task whose supervisor is killed fails and leaves nothing behind") {
  LocalUser user;
  const Result result = user.submit(task_running("sleep 600 & kill -9 $PPID; wait"), {"--follow"});
  CHECK_EXIT(result, 10);
  eventually("its processes are gone", [&] { return processes_of(result.task_id()) == 0; });
}

TEST_CASE("a server of another build is replaced and its task carries on") {
  LocalUser user;
  const std::string id = user.submit(task_running("echo up; sleep 600")).task_id();
  user.await_line(id, "up");
  const pid_t old = user.server_pid();
  CHECK_EXIT(
      user.shell(R"(sed -i 's/"Build": "/&other/' .local/state/ml_task/local/*/server.json)"), 0);
  CHECK(user.field(id, "Status") == "Running");
  CHECK(user.server_pid() != old);
}

TEST_CASE("a task gets the submitter's PATH and none of its secrets") {
  LocalUser user;
  user.environment["VOLC_SECRETKEY"] = "hunter2";
  user.run({"list"});
  user.environment["PATH"] += ":/added/later";
  const std::string output = user.submit(task_running("env"), {"--follow"}).out;
  CHECK_HAS(output, ":/added/later\n");
  CHECK_HAS(output, "PYTHONUNBUFFERED=1\n");
  CHECK_LACKS(output, "hunter2");
}

TEST_CASE("a task for another queue is rehearsed unchecked") {
  LocalUser user;
  const Result result = user.submit(task_file("ml.unheard.of", "production"),
                                    {"-q", "q-20250102030405-abcde", "-e", "echo ran", "--follow"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "rehearsed unchecked");
  CHECK_HAS(result.err, "the image is ignored");
  CHECK_EXIT(user.submit(task_file("{CPU: 3, Memory: 7}", "cpu")), 3);
}

TEST_CASE("under MPI only the first worker runs the command") {
  LocalUser user;
  const Result result = user.submit(task_running("cat $MLP_MPI_HOSTFILE", "Framework: MPI"),
                                    {"--set", "TaskRoleSpecs[0].RoleReplicas=2", "--follow"});
  CHECK_EXIT(result, 0);
  CHECK(result.out.ends_with("\n\n127.0.0.1 slots=1\n127.0.0.1 slots=1\n"));
  CHECK(user.run({"logs", result.task_id(), "-i", "worker_1"}).out.empty());
}

TEST_CASE("with bubblewrap a mount appears where asked and the host is untouched") {
  LocalUser user;
  if (user.shell("bwrap --dev-bind / / true").status != 0) {
    skip("a working bubblewrap");
    return;
  }
  const Path existing = Path(user.write("data/mine", "host")).parent_path();
  const Path absent = "/ml_task-test/data";
  CHECK(user.submit(task_running("ls ~/data; echo kept >~/data/result; cat ~/task.yaml >/dev/null",
                                 mounting(existing)),
                    {"--follow"})
            .out.ends_with("\n\n"));
  CHECK_FALSE(path_exists(existing / "result"));
  const Result second = user.submit(task_running("cd /ml_task-test/data; cat result; touch more",
                                                 mounting(absent, ", ReadOnly: true")),
                                    {"--follow"});
  CHECK_HAS(second.out, "\nkept\n");
  CHECK_HAS(second.out, "Read-only");
  CHECK_FALSE(path_exists(absent.parent_path()));
}

TEST_CASE("without bubblewrap a mount path that exists needs --use-host-paths") {
  LocalUser user;
  user.environment["PATH"] = user.home() / "no-programs";
  const Path existing = Path(user.write("data/mine", "host\n")).parent_path();
  const std::string task =
      task_running("read -r word <$HOME/data/mine; echo $word", mounting(existing));
  const Result refused = user.submit(task);
  CHECK(refused.status == 3);
  CHECK_HAS(refused.err, "--use-host-paths");
  CHECK(user.task_ids().empty());
  CHECK(user.submit(task, {"--use-host-paths", "--follow"}).out.ends_with("\n\nhost\n"));
  CHECK_HAS(user.submit(task_running("true", mounting("/ml_task-test")), {"--follow"}).out,
            "/ml_task-test is not mounted");
}

}  // namespace ml_task::test
