#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Writes the values of `--var` and of a sweep into a command, so that each stays text.

namespace ml_task {

/// The bytes [begin, end) of a text, which hold `${name}`, and the value to put there.
struct Slot {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view name;
  std::string_view value;
};

/// Why a value cannot be written safely. It never quotes the value, which may be a secret.
struct UnsafeValue {
  std::string message;
  std::string help;
};

struct FilledCommand {
  std::string text;
  std::optional<UnsafeValue> refusal;  ///< if set, the text must not be run
};

/// Fills the slots of `command`, which are in order. `lead` is the shell text that comes before it.
FilledCommand fill_command(std::string_view lead, std::string_view command,
                           const std::vector<Slot>& slots);

}  // namespace ml_task
