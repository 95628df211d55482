#include "util/child.hpp"

#include <csignal>

#include "tests/support/user.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {
namespace {

Program bash(const std::string& script) {
  return {{find_program("bash", process_environment()).value(), "-c", script},
          process_environment()};
}

}  // namespace

TEST_CASE("a child that does not act on SIGTERM is ended all the same") {
  for (const char* const script :
       {"trap '' TERM; echo $$; exec sleep 600", "trap exit TERM; echo $$; kill -STOP $$"}) {
    INFO(script);
    pid_t pid = 0;
    {
      Child child(bash(script));
      eventually("it has started", [&] { return child.pump() && child.output.ends_with('\n'); });
      pid = std::stoi(child.output);
    }
    CHECK(kill(pid, 0) != 0);
  }
}

TEST_CASE("a child's errors are read after it has closed its output") {
  Child child(bash("exec >&-; sleep 0.3; head -c 200000 /dev/zero >&2; exit 3"));
  CHECK(child.finish() == 3);
  CHECK(child.errors.size() == 200'000);
}

TEST_CASE("a child is finished although what it started writes on") {
  Child child(bash("while echo more; do :; done >&2 & exit 3"));
  CHECK(child.finish() == 3);
}

TEST_CASE("a time limit ends the wait for a child that has closed its output") {
  Child child(bash("exec sleep 600 >&- 2>&-"));
  eventually("it has closed its output", [&] { return child.pump() && child.is_done(); });
  const TimeLimit limit(Duration(50));
  CHECK_THROWS_AS(child.finish(), TimeIsUp);
}

}  // namespace ml_task::test
