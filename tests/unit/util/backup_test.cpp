#include "util/backup.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("util: a backup is made only of a file that differs and never overwrites another") {
  User user;
  const Path path = user.home() / "task.yaml";
  CHECK_FALSE(back_up_if_different(path, "new").has_value());
  user.write("task.yaml", "first");
  CHECK_FALSE(back_up_if_different(path, "first").has_value());
  CHECK(back_up_if_different(path, "second").value_or("").filename().string() == "task.yaml.bak");
  user.write("task.yaml", "second");
  CHECK(back_up_if_different(path, "third").value_or("").filename().string() == "task.yaml.bak2");
  CHECK(user.read("task.yaml.bak") == "first");
  CHECK(user.read("task.yaml.bak2") == "second");
}

}  // namespace ml_task::test
