#include "util/unicode.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("Unicode text takes the columns that a terminal gives it") {
  for (const auto& [text, width] :
       std::vector<std::pair<std::string, std::size_t>>{{"", 0},
                                                        {"训练a", 5},
                                                        {"e\u0301", 1},
                                                        {"\u200B", 0},
                                                        {"\xFF", 1},
                                                        {"🚀", 2},
                                                        {"✅❌⭐⚡", 8},
                                                        {"🟢", 2},
                                                        {"\u26A0", 1},
                                                        {"\u26A0\uFE0F", 2},
                                                        {"1\uFE0F\u20E3", 2},
                                                        {"👍🏽", 2},
                                                        {"👩\u200D🔬", 2},
                                                        {"🇨🇳🇸🇬", 4}}) {
    INFO(text);
    CHECK(display_width(text) == width);
  }
}

TEST_CASE("Unicode text is never cut inside an emoji") {
  CHECK(fit_width("👩\u200D🔬abc", 3) == "👩\u200D🔬…");
  CHECK(fit_width("a🇨🇳bc", 3) == "a…");
}

TEST_CASE("Unicode text that is not UTF-8 is found at its first bad byte") {
  for (const char* const bad :
       {"\x80", "\xC0\x80", "\xE4\xBD", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    CHECK(find_invalid_utf8(std::string("好") + bad) == 3U);
    CHECK_FALSE(first_character(bad).valid);
    CHECK(first_character(bad).size == 1);
  }
  CHECK_FALSE(find_invalid_utf8("a好🚀\uFFFF").has_value());
  CHECK(first_character("a🚀").code == U'a');
  CHECK(first_character("🚀a").code == U'🚀');
}

TEST_CASE("Unicode files are decoded by their byte order mark") {
  using namespace std::string_literals;
  for (const auto& [bytes, text] : std::vector<std::pair<std::string, std::string>>{
           {"\xEF\xBB\xBFz", "z"},
           {"\xFF\xFEz\0\x7D\x59\x3D\xD8\x80\xDE"s, "z好🚀"},
           {"\xFE\xFF\0z\x59\x7D\xD8\x3D\xDE\x80"s, "z好🚀"},
           {"\xFF\xFEy\0\x3D\xD8z\0"s, "y\xFFz"},
           {"\xFF\xFEy\0\x3D\xD8"s, "y\xFF"},
           {"\xC4\xE3", "\xC4\xE3"}}) {
    CHECK(decode_text_file(bytes) == text);
  }
}

}  // namespace ml_task::test
