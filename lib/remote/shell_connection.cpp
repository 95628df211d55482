#include "remote/shell_connection.hpp"

#include <fmt/core.h>

#include "remote/shell_frames.hpp"

namespace ml_task::remote {

std::optional<ShellEnd> take_shell_output(std::string& received,
                                          const std::function<void(std::string_view)>& show) {
  while (const std::optional<Frame> frame = Frame::take(received)) {
    if (frame->kind == Frame::Kind::Exit) {
      const auto status = static_cast<int>(parse_integer(frame->data).value_or(1));
      return ShellEnd{.cause = ShellEnd::Cause::Exited, .status = status};
    }
    if (frame->kind == Frame::Kind::TakenOver) {
      return ShellEnd{.cause = ShellEnd::Cause::TakenOver};
    }
    show(frame->data);
  }
  return std::nullopt;
}

void ShellConnection::pump(pollfd& also) {
  std::string_view rest = unsent_;
  relay_.pump(rest, &also);
  unsent_.erase(0, unsent_.size() - rest.size());
  received_ += filter_.take(std::exchange(relay_.output, ""));
}

void ShellConnection::send_keys(std::string keys) {
  unsent_ += Frame{Frame::Kind::Data, std::move(keys)}.encode();
}

void ShellConnection::set_size(std::size_t columns, std::size_t rows) {
  if (columns == columns_ && rows == rows_) {
    return;
  }
  columns_ = columns;
  rows_ = rows;
  unsent_ += Frame{Frame::Kind::WindowSize, fmt::format("{} {}", rows, columns)}.encode();
}

ShellEnd ShellConnection::finish() {
  relay_.finish();
  return {.cause = ShellEnd::Cause::Lost, .detail = std::string(trim(relay_.errors))};
}

}  // namespace ml_task::remote
