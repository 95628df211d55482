// libFuzzer's entry point. ML_TASK_FUZZ names the reader.

#include <cstdint>

#include "tests/fuzz/readers.hpp"
#include "util/environment.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ml_task::test::Reader reader =
      ml_task::test::fuzzed_readers().at(ml_task::process_environment()["ML_TASK_FUZZ"]);
  reader(std::string(data, data + size));
  return 0;
}
