#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "document/diagnostic.hpp"
#include "util/environment.hpp"
#include "util/error.hpp"
#include "util/style.hpp"

namespace ml_task::cli {

/// Whoever read our output has gone, as `head` does. It is no Error, and draws no message.
struct OutputClosed : std::exception {};

enum class LogLevel : std::uint8_t { Error, Warning, Info, Debug };

/// The standard streams. Results go to standard output and everything else to standard error.
/// Messages are made safe to show; results are written as they are.
class Terminal {
 public:
  explicit Terminal(const Variables& environment);

  void set_level(LogLevel level) { level_ = level; }
  [[nodiscard]] bool shows(LogLevel level) const { return level <= level_; }
  [[nodiscard]] Palette output_palette() const { return output_palette_; }
  [[nodiscard]] Palette message_palette() const { return message_palette_; }
  /// Nothing if standard output is not a terminal.
  [[nodiscard]] static std::optional<std::size_t> output_width();
  /// The columns and rows of standard error's terminal; 80 by 24 if it does not say.
  [[nodiscard]] static std::pair<std::size_t, std::size_t> message_size();
  /// Whether standard error is a terminal whose cursor can be moved.
  [[nodiscard]] bool can_redraw() const { return can_redraw_; }
  /// Whether somebody is watching standard error.
  [[nodiscard]] static bool is_watched();
  /// Whether somebody could answer a question.
  [[nodiscard]] static bool is_interactive();

  /// Throws Error, or OutputClosed; that even for an empty result, so a silent follow ends too.
  static void print(std::string_view result);
  /// Writes to standard error, as it is. A failure is ignored, since it could not be reported.
  static void print_aside(std::string_view text);

  void progress(std::string_view message, Style style = Style::Plain) const;
  void note(std::string_view message) const;
  void warning(std::string_view message) const;
  void error(const Error& error) const;
  void show(const Diagnostics& diagnostics) const;

  /// One line of standard input, trimmed; nothing at its end. The question is shown only on a
  /// terminal, and a pipe that stays silent counts as ended.
  static std::optional<std::string> ask(std::string_view question, bool hide_answer = false);
  /// Whether the user answers yes. Without a terminal the answer is no.
  static bool confirm(const std::string& question);

 private:
  void message(Severity severity, std::string_view text) const;

  LogLevel level_ = LogLevel::Info;
  Palette output_palette_;
  Palette message_palette_;
  bool can_redraw_;
};

}  // namespace ml_task::cli
