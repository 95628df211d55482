#include "tests/support/places.hpp"

#include <doctest/doctest.h>

#include <cstdio>

#include "util/process.hpp"

namespace ml_task::test {

Path binary_path() {
  return find_variable(process_environment(), "ML_TASK_TEST_BINARY").value_or(ML_TASK_BINARY);
}

Path source_path(const std::string& relative) {
  return Path(ML_TASK_SOURCE_DIR) / relative;
}

void skip(const std::string& missing) {
  if (find_variable(process_environment(), "CI")) {
    FAIL("in CI a skip is a failure, and this test needs " << missing);
  }
  std::printf("SKIPPED: this test needs %s\n", missing.c_str());
}

std::optional<Path> shared_file_or_skip(const std::string& relative) {
  Path path = source_path("../shared") / relative;
  if (!path_exists(path)) {
    skip(relative + " in the shared folder");
    return std::nullopt;
  }
  return path;
}

bool has_vendor_clients_or_skip() {
  const bool has_them = find_program("node", process_environment()) &&
                        path_exists(source_path("tests/vendor/node_modules/@volcengine"));
  if (!has_them) {
    skip("node, and `npm ci` in tests/vendor");
  }
  return has_them;
}

int affordable(int size) {
  return is_instrumented ? (size + 4) / 5 : size;
}

int rounds(int usual, int long_run) {
  return find_variable(process_environment(), "ML_TASK_LONG_TESTS") ? long_run : affordable(usual);
}

bool has_program_or_skip(const std::string& name) {
  const bool has_it = find_program(name, process_environment()).has_value();
  if (!has_it) {
    skip(name);
  }
  return has_it;
}

}  // namespace ml_task::test
