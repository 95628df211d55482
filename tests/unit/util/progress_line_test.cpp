#include "util/progress_line.hpp"

#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("util: only a line that is redrawn has a preview") {
  CHECK(preview_of("\r1/3\r2/3") == "ml_task: progress: 2/3");
  CHECK(preview_of("1/3\r2/3\r") == "ml_task: progress: 2/3");
  CHECK_FALSE(preview_of("Password: ").has_value());
  CHECK_FALSE(preview_of("\r1/3\r   \r").has_value());
}

TEST_CASE("util: a preview is due after five quiet seconds and only if the bar has changed") {
  FakeClock clock;
  PreviewPacer pacer;
  const auto preview_after = [&](int seconds, const char* line) {
    clock.advance(std::chrono::seconds(seconds));
    return pacer.due_preview(line).has_value();
  };
  CHECK_FALSE(preview_after(4, "\r1"));
  CHECK(preview_after(1, "\r1"));
  CHECK_FALSE(preview_after(4, "\r1\r2"));
  CHECK(preview_after(1, "\r1\r2"));
  CHECK_FALSE(preview_after(60, "\r1\r2"));
  pacer.note_line();
  CHECK_FALSE(preview_after(4, "\r3"));
}

}  // namespace ml_task::test
