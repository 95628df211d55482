#include "server/runner/log_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace ml_task::server {
namespace {

constexpr std::size_t max_line_size = std::size_t{1} << 20U;
/// Keeps one poll short. It must be above the longest line.
constexpr std::size_t max_bytes_at_once = 2 * max_line_size;

/// Removes the first line from `text`, and returns it. Returns nothing if it has no line break yet.
std::optional<std::string_view> take_whole_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end + 1);
  return line;
}

}  // namespace

LogWriter::LogWriter(const Path& path) : file_(open_file(path, O_WRONLY | O_CREAT | O_APPEND)) {}

void LogWriter::add(std::string_view output) {
  stamp_ = std::max(stamp_, now());  // The lines must stay in order if the clock is set back.
  if (line_.empty() || contains(output, "\n")) {
    pacer_.note_line();  // a new line starts here
  }
  while (const std::optional<std::string_view> line = take_whole_line(output)) {
    line_ += *line;
    end_line();
  }
  line_ += output;
  if (line_.size() >= max_line_size) {
    end_line();
  }
}

void LogWriter::close() {
  if (!line_.empty()) {
    end_line();
  }
}

bool LogWriter::flush() {
  if (unwritten_.empty()) {
    return true;
  }
  const ssize_t written = write(file_.get(), unwritten_.data(), unwritten_.size());
  if (written > 0) {
    unwritten_.erase(0, written);
  }
  return unwritten_.empty();
}

void LogWriter::preview_progress() {
  if (const std::optional<std::string> preview = pacer_.due_preview(line_)) {
    stamp_ = std::max(stamp_, now());
    buffer(*preview);
  }
}

void LogWriter::end_line() {
  buffer(line_);
  line_.clear();
}

void LogWriter::buffer(std::string_view line) {
  unwritten_.append(std::to_string(to_unix_ms(stamp_))).append(" ").append(line).append("\n");
}

bool read_new_lines(const Path& log, const std::string& job_id, InstanceRecord& instance,
                    std::vector<LogRow>& rows) {
  if (!path_exists(log)) {
    return true;
  }
  const Descriptor file = open_file(log, O_RDONLY);
  lseek(file.get(), instance.log_position, SEEK_SET);
  const std::string bytes = read_up_to(file.get(), max_bytes_at_once, log.native());
  std::string_view rest = bytes;
  while (const std::optional<std::string_view> line = take_whole_line(rest)) {
    const std::size_t space = line->find(' ');
    rows.push_back({.job_id = job_id,
                    .role = instance.role,
                    .index = instance.index,
                    .time = from_unix_ms(parse_integer(line->substr(0, space)).value_or(0)),
                    .text = std::string(line->substr(space + 1))});
  }
  instance.log_position += std::ssize(bytes) - std::ssize(rest);
  return bytes.size() < max_bytes_at_once;
}

}  // namespace ml_task::server
