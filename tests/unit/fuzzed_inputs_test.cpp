#include "tests/fuzz/readers.hpp"
#include "tests/support/places.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("the readers stand every input that the fuzzer starts from or has found") {
  for (const auto& reader : fuzzed_readers()) {
    for (const auto& file :
         std::filesystem::directory_iterator(source_path("tests/fuzz/inputs") / reader.first)) {
      INFO(file.path());
      CHECK_NOTHROW(reader.second(*read_file(file)));
    }
  }
}

}  // namespace ml_task::test
