// A command that changes several things does all of them, whatever becomes of its output.

#include <fmt/core.h>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

/// Runs ml_task with standard output on a pipe whose reader has gone, as after `| head -1`.
Result run_unread(User& user, const std::string& words) {
  return user.shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; ml_task " + words + " >&4");
}

void write_three(User& user, const std::string& text) {
  for (const char* const name : {"a.yaml", "b.yaml", "c.yaml"}) {
    user.write(name, text);
  }
}

}  // namespace

TEST_CASE("convert --write changes every file when its output is closed or full") {
  User user;
  const MockServer server(user);
  write_three(user, task_file("ml.pni2.7xlarge", "gpu"));
  CHECK_EXIT(run_unread(user, "convert --write *.yaml"), 141);
  CHECK_EXIT(user.shell("ml_task convert --check *.yaml"), 0);

  write_three(user, task_file("ml.pni2.7xlarge", "gpu"));
  const Result full = user.shell("ml_task convert --write *.yaml >/dev/full");
  CHECK_EXIT(full, 1);
  CHECK_HAS(full.err, "cannot write to standard output");
  CHECK_LACKS(full.err, "left as it is");
  CHECK_EXIT(user.shell("ml_task convert --check *.yaml"), 0);
}

TEST_CASE("validate --fix changes every file when its output is closed") {
  User user;
  write_three(user, task_running("true", "Priorty: 6"));
  CHECK_EXIT(run_unread(user, "validate --fix *.yaml"), 141);
  CHECK_HAS(user.read("c.yaml"), "Priority: 6");
  user.write("d.yaml", "TaskName: nothing-else\n");
  CHECK_EXIT(run_unread(user, "validate --fix *.yaml"), 2);
}

TEST_CASE("audit --resubmit replaces every task when its output is closed") {
  User user;
  const MockServer server(user, fmt::format(R"(
Queues: [{{Id: {}, Name: gpu, StallsFlavors: true}}]
Tasks: [{{Name: a, Queue: gpu, Flavor: ml.pni2.3xlarge}}, {{Name: b, Queue: gpu, Flavor: ml.pni2.3xlarge}}]
)",
                                            gpu_queue));
  CHECK_EXIT(run_unread(user, "queue audit gpu --resubmit --yes"), 141);
  CHECK(server.requests("StopJob").size() == 2);
}

}  // namespace ml_task::test
