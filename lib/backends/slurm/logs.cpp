#include <fmt/core.h>

#include <algorithm>

#include "backends/slurm/services.hpp"
#include "backends/slurm/task_folder.hpp"
#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

constexpr std::int64_t page_bytes = std::int64_t{1} << 20U;

/// A place in a plain file, which stays fit for `tail -f` and so has no times. A line takes the
/// time at which the file was last written.
class FileCursor final : public LogCursor {
 public:
  FileCursor(LoginNode& login, const Job& job, LogQuery query)
      : login_(login),
        query_(std::move(query)),
        path_(shell_quote(fmt::format("jobs/{}/logs/{}.log", job.id, query_.instance.text()))),
        is_whole_(job.progress.has_ended()) {}

  LogPage read() override {
    if (query_.newest) {
      return read_newest();
    }
    const Piece piece = read_piece(position_, page_bytes);
    // A requeued batch script starts its file again.
    position_ = piece.file_size < position_ ? 0 : position_;
    LogPage page{.drained = std::ssize(piece.bytes) < page_bytes &&
                            position_ + std::ssize(piece.bytes) >= piece.file_size};
    const std::size_t whole_lines = piece.bytes.rfind('\n') + 1;
    const bool takes_rest =
        (page.drained && is_whole_) || (whole_lines == 0 && std::ssize(piece.bytes) == page_bytes);
    page.drained = page.drained || (whole_lines == 0 && !takes_rest);
    const std::string_view taken =
        std::string_view(piece.bytes).substr(0, takes_rest ? std::string::npos : whole_lines);
    page.lines = lines_in(taken, piece.written);
    position_ += std::ssize(taken);
    return page;
  }

  /// Nothing comes late, but a last line may lack its line feed.
  void look_back() override { is_whole_ = true; }

 private:
  struct Piece {
    std::int64_t file_size = 0;
    Time written;
    std::string bytes;
  };

  Piece read_piece(std::int64_t from, std::int64_t most) {
    const Answer answer =
        login_.run(fmt::format("[[ -e {0} ]] || exit 0; stat -L -c '%s %Y' {0} && head -c 0 {0} && "
                               "{{ tail -c +{1} {0} 2>/dev/null | head -c {2}; }}",
                               path_, from + 1, most));
    const std::string& output = answer.require("read the log");
    const std::size_t line_end = output.find('\n');
    const Strings facts = split(std::string_view(output).substr(0, line_end), ' ');
    if (facts.size() != 2) {
      return {.file_size = from};
    }
    return {parse_integer(facts[0]).value_or(0), Time(Seconds(parse_integer(facts[1]).value_or(0))),
            output.substr(line_end + 1)};
  }

  [[nodiscard]] std::vector<LogLine> lines_in(std::string_view text, Time time) const {
    std::vector<LogLine> lines;
    for (std::string& line :
         text.empty() ? Strings()
                      : split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n')) {
      if (contains(line, query_.search)) {
        lines.push_back({time, std::move(line), query_.instance});
      }
    }
    return lines;
  }

  /// Reads backwards, a page at a time.
  LogPage read_newest() {
    const Piece end = read_piece(0, 0);
    LogPage page{.drained = true};
    std::optional<std::int64_t> next_position;
    for (std::int64_t until = end.file_size;
         until > 0 && (!next_position || page.lines.size() < *query_.newest);) {
      const std::int64_t from = std::max<std::int64_t>(until - page_bytes, 0);
      std::string bytes = read_piece(from, until - from).bytes;
      if (!next_position) {
        bytes.resize(is_whole_ ? bytes.size() : bytes.rfind('\n') + 1);
        next_position = from + std::ssize(bytes);
      }
      const std::size_t first_end = bytes.find('\n');
      const std::size_t skipped = from > 0 && first_end + 1 < bytes.size() ? first_end + 1 : 0;
      const std::vector<LogLine> lines =
          lines_in(std::string_view(bytes).substr(skipped), end.written);
      page.lines.insert(page.lines.begin(), lines.begin(), lines.end());
      until = from + static_cast<std::int64_t>(skipped);
    }
    page.lines.erase(page.lines.begin(),
                     page.lines.end() -
                         static_cast<std::ptrdiff_t>(std::min(page.lines.size(), *query_.newest)));
    position_ = next_position.value_or(0);
    query_.newest.reset();
    return page;
  }

  LoginNode& login_;
  LogQuery query_;
  std::string path_;
  bool is_whole_;
  std::int64_t position_ = 0;
};

class SlurmLogs final : public Logs {
 public:
  explicit SlurmLogs(LoginNode& login) : login_(login) {}

  void check_access() override { static_cast<void>(login_.run(":")); }

  std::unique_ptr<LogCursor> open(const Job& job, const LogQuery& query) override {
    require_job_id(job.id);
    if (!job.key) {
      throw Error(
          ErrorKind::Other,
          fmt::format(
              "this profile's `WorkDir` has no readable record of job {}, so its log is not known",
              job.id),
          fmt::format("`scontrol show job {}` names the file", job.id));
    }
    return std::make_unique<FileCursor>(login_, job, query);
  }

  Duration lag() override { return {}; }

 private:
  LoginNode& login_;
};

}  // namespace

std::unique_ptr<Logs> make_logs(LoginNode& login) {
  return std::make_unique<SlurmLogs>(login);
}

}  // namespace ml_task::slurm
