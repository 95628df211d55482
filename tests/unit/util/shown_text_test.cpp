#include "util/shown_text.hpp"

#include "tests/support/user.hpp"
#include "util/unicode.hpp"

namespace ml_task::test {

TEST_CASE("printable text holds no command for a CI runner") {
  for (const auto& [text, shown] : std::vector<std::pair<std::string, std::string>>{
           {"::error::x", "\\::error::x"},
           {"a\n::stop-commands::x", "a\n\\::stop-commands::x"},
           {"a\n \t\u3000\u00A0\u2003::Error::x", "a\n  \u3000\u00A0\u2003\\::Error::x"},
           {"a\r::error::x", "a\uFFFD::error::x"},
           {"a ###[error]x ##[group]", "a ###\\[error]x ##\\[group]"},
           {"std::bad_alloc in trn:iam::1", "std::bad_alloc in trn:iam::1"},
           {"::1", "::1"},
           {"::", "::"},
           {"## [x] #[y]", "## [x] #[y]"}}) {
    CHECK(printable(text) == shown);
    CHECK(printable(shown) == shown);
  }
}

TEST_CASE("printable text cannot reorder or break a line") {
  for (const char32_t code : {0x061C, 0x200E, 0x200F, 0x2028, 0x2029, 0x202A, 0x202B, 0x202C,
                              0x202D, 0x202E, 0x2066, 0x2067, 0x2068, 0x2069}) {
    std::string text = "a";
    append_utf8(text, code);
    CHECK(printable(text) == "a\uFFFD");
  }
  const std::string ordinary = "训练 שלום 👩\u200D🔬";
  CHECK(printable(ordinary) == ordinary);
}

TEST_CASE("only the first line of a message starts at the margin") {
  CHECK(printable_message("a\nerror: b\n c\n  d\n") == "a\n  error: b\n   c\n  d\n");
  CHECK(printable_line("a\nb") == "a b");
}

}  // namespace ml_task::test
