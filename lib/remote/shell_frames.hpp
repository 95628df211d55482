#pragma once

#include <optional>
#include <string>

// How a client reaches a kept shell, and what the two say to each other.

namespace ml_task::remote {

/// What passes between a kept shell and its client: a letter, a length in two bytes, and the data.
/// A later release must still be able to enter a shell that this one started, so the socket's name
/// has a version.
struct Frame {
  enum class Kind : char {
    Data = 'd',
    WindowSize = 'w',  ///< to the shell: "ROWS COLUMNS"
    Exit = 'x',        ///< from it: its status, in digits
    TakenOver = 't',   ///< from it: another client has come
  };
  static constexpr std::size_t max_data = 16384;

  Kind kind = Kind::Data;
  std::string data;

  [[nodiscard]] std::string encode() const;
  /// Removes the first frame from `bytes`, if it is whole.
  static std::optional<Frame> take(std::string& bytes);
};

/// Returns bash that joins its streams to the shell of the task with that id, after `start_mark`.
std::string enter_shell_script(const std::string& id);
/// Returns the same for a machine that has no task. That bash starts the shell if there is none.
std::string start_and_enter_shell_script(const std::string& name);

}  // namespace ml_task::remote
