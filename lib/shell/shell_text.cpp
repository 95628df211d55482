#include "shell/shell_text.hpp"

#include <algorithm>
#include <optional>

#include "shell/quoting.hpp"
#include "shell/shell_reader.hpp"
#include "util/text.hpp"

namespace ml_task {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view command) : command_(command) { marks_.reserve(command.size()); }

  std::vector<Quoting> scan() && {
    while (!rest().empty()) {
      if (open_.back() == Quoting::Single) {
        scan_single_quoted();
      } else if (rest().starts_with('\\')) {
        take(2);
      } else if (rest().starts_with("$(")) {
        open(2, Quoting::None);
      } else if (open_.back() == Quoting::Double) {
        scan_double_quoted();
      } else if (rest().starts_with('"')) {
        open(1, Quoting::Double);
      } else {
        scan_unquoted();
      }
    }
    return std::move(marks_);
  }

 private:
  struct HereDocument {
    std::string end_word;
    Quoting quoting;
  };

  [[nodiscard]] std::string_view rest() const { return command_.substr(marks_.size()); }
  /// Marks the next bytes with their quoting, and moves past them.
  void take(std::size_t size, Quoting quoting) {
    marks_.insert(marks_.end(), std::min(size, rest().size()), quoting);
  }
  void take(std::size_t size) { take(size, open_.back()); }

  void open(std::size_t size, Quoting quoting) {
    take(size);
    open_.push_back(quoting);
  }

  void close() {
    take(1);
    // The `)` of a `case` pattern closes nothing, so the outermost level always stays.
    if (open_.size() > 1) {
      open_.pop_back();
    }
  }

  void scan_single_quoted() {
    take(rest().find('\''));
    close();
  }

  void scan_double_quoted() {
    if (rest().starts_with('"')) {
      close();
    } else {
      take(1);
    }
  }

  void scan_unquoted() {
    const char next = rest().front();
    const char previous = marks_.empty() ? '\n' : command_[marks_.size() - 1];
    if (next == '\'') {
      open(1, Quoting::Single);
    } else if (next == '(') {
      open(1, previous == '=' ? Quoting::InArray : Quoting::None);
    } else if (next == ')') {
      close();
    } else if (next == '#' && contains(" \t\n;&|(", std::string(1, previous))) {
      take(rest().find('\n'), Quoting::Comment);
    } else if (rest().starts_with("<<<")) {
      take(3);
    } else if (rest().starts_with("<<")) {
      note_here_document();
    } else if (next == '\n' && pending_) {
      take(1, pending_->quoting);
      take_here_document();
    } else {
      take(rest().find_first_of("\\$\"'()#<\n", 1));
    }
  }

  void note_here_document() {
    take(rest().find_first_not_of("<- "));
    const shell::EndWord word =
        shell::read_end_word(rest().substr(0, rest().find_first_of(" \t\n;|&<>()")));
    const bool is_arithmetic_shift = parse_integer(word.text).has_value();
    if (!is_arithmetic_shift) {
      pending_ = {word.text, word.is_quoted ? Quoting::LiteralHereDocument : Quoting::HereDocument};
    }
  }

  void take_here_document() {
    for (bool is_last = false; !is_last && !rest().empty();) {
      const std::string_view line = rest().substr(0, rest().find('\n'));
      is_last = trim(line) == pending_->end_word;
      take(line.size() + (is_last ? 0 : 1), pending_->quoting);
    }
    pending_.reset();
  }

  std::string_view command_;
  std::vector<Quoting> marks_;
  std::vector<Quoting> open_{Quoting::None};
  std::optional<HereDocument> pending_;
};

}  // namespace

std::vector<Quoting> quoting_of(std::string_view command) {
  return Scanner(command).scan();
}

std::string as_literal(std::string_view value, Quoting quoting) {
  switch (quoting) {
    case Quoting::Single:
      return replace_all(value, "'", R"('\'')");
    case Quoting::Double:
      return with_backslashes(value, "\\$`\"");
    case Quoting::Comment:
      return replace_all(value, "\n", " ");
    case Quoting::HereDocument:
      return with_backslashes(value, "\\$`");
    case Quoting::LiteralHereDocument:
      return std::string(value);
    case Quoting::None:
    case Quoting::InArray:
      break;
  }
  return value.empty() ? "" : shell_quote(value);
}

bool mentions_variable(std::string_view text, const std::string& name) {
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const bool ends_word =
        at + name.size() == text.size() || !is_identifier(text.substr(at, name.size() + 1));
    if (ends_word && (text.substr(0, at).ends_with('$') || text.substr(0, at).ends_with("${"))) {
      return true;
    }
  }
  return false;
}

}  // namespace ml_task
