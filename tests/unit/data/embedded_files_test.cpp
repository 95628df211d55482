#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "data/files.hpp"
#include "data/fill.hpp"
#include "util/digest.hpp"

namespace ml_task::test {
namespace {

TEST_CASE("fill replaces marks, and nothing else") {
  struct Case {
    std::string text;
    std::string filled;
  };
  const std::vector<Case> cases{
      {"", ""},
      {"a=@ONE@ b=@ONE@\n", "a=1 b=1\n"},
      {"@ONE@@ONE@\n", "11\n"},
      {"@ONE@ starts a line\n", "1 starts a line\n"},
      {"\"$@\" @OTHER@ @ONE @@ONE@ @", "\"$@\" @OTHER@ @ONE @1 @"},
      {"a\n@LINES@\nb\n", "a\nx\ny\nb\n"},
      {"@EMPTY@\n@EMPTY@\n\nb\n", "\nb\n"},
      {"a @EMPTY@\nb\n", "a \nb\n"},
      {"echo @LIKE_A_MARK@", "echo @ONE@"},
  };
  for (const Case& one : cases) {
    CAPTURE(one.text);
    CHECK(
        data::fill(one.text,
                   {{"LIKE_A_MARK", "@ONE@"}, {"ONE", "1"}, {"LINES", "x\ny\n"}, {"EMPTY", ""}}) ==
        one.filled);
  }
}

// With other text, a key that an earlier release used would no longer match its task.
TEST_CASE("embedded files that go into an Entrypoint keep their text") {
  const auto digest = [](const char* text) { return sha256_hex(text).substr(0, 16); };
  CHECK(digest(data::node::debugger) == "7a1f0ad4c66baa45");
  CHECK(digest(data::node::shell_keeper) == "0fcf8c62b5d75fab");
  CHECK(digest(data::node::find_python) == "17e8c6e380b99a48");
  CHECK(digest(data::node::keep_results) == "6ba521c097b961d4");
  CHECK(digest(data::sbatch::srun) == "855807d4ea2c9ad6");
  CHECK(digest(data::sbatch::install_stand_ins) == "bd77a32813f1011b");
}

}  // namespace
}  // namespace ml_task::test
