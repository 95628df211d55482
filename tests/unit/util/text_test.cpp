#include "shell/quoting.hpp"
#include "tests/support/user.hpp"
#include "util/time.hpp"
#include "util/unicode.hpp"

namespace ml_task::test {

using namespace std::chrono_literals;

TEST_CASE("durations are read with and without units") {
  CHECK(parse_duration("90") == 90s);
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration(" 1.5H ") == 90min);
  CHECK(parse_duration("0s") == 0s);
  for (const char* const text : {"", "h", "-1", "1w", "1h30", "1e99", "1..5s"}) {
    INFO(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("times are read with any offset") {
  const Time time = *parse_rfc3339("2025-01-02T03:04:05Z");
  CHECK(to_unix_ms(time) == 1'735'787'045'000);
  CHECK(parse_rfc3339("2025-01-02T11:04:05+08:00") == time);
  CHECK(parse_rfc3339("2025-01-02T03:04:05.250Z") == time + 250ms);
  CHECK_FALSE(parse_rfc3339(""));
  CHECK_FALSE(parse_rfc3339("2025-01-02T03:04:05"));
}

TEST_CASE("numbers are decimal") {
  CHECK(parse_integer("010") == 10);
  CHECK_FALSE(parse_integer("0x10"));
  CHECK_FALSE(parse_integer("99999999999999999999"));
  CHECK_FALSE(parse_number("nan"));
  CHECK_FALSE(parse_number("inf"));
}

TEST_CASE("width counts two columns for a Chinese character") {
  CHECK(display_width("gpu任务") == 7);
  CHECK(fit_width("训练任务", 6) == "训练…");
  CHECK(fit_width("训练任务", 8) == "训练任务");
}

TEST_CASE("printable text cannot drive a terminal") {
  CHECK(printable("a\x1b[2Jb\r\xc2\x9b\n") == "a\uFFFD[2Jb\uFFFD\uFFFD\n");
}

TEST_CASE("a quoted word reaches a shell's command as it is") {
  User user;
  for (const std::string word :
       {"", "a b", "it's", "$(echo x) `y` $HOME", "*", "\n", "~", "a=b;c"}) {
    CHECK(user.shell("printf %s " + shell_quote(word)).out == word);
  }
}

}  // namespace ml_task::test
