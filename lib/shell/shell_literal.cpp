#include "shell/shell_literal.hpp"

#include <algorithm>
#include <ranges>

#include "shell/quoting.hpp"

namespace ml_task::shell {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

std::string in_single_quotes(std::string_view value) {
  return replace_all(value, "'", R"('\'')");
}

/// Returns the characters that a backslash escapes, in a place that is like double quotes.
std::string_view escapable_in(Syntax syntax) {
  if (syntax == Syntax::QuotedDefault) {
    return "\\$`\"}";
  }
  return syntax == Syntax::Double || syntax == Syntax::NestedDouble ? "\\$`\"" : "\\$`";
}

std::string_view escapable_in(Wrapper::Kind backticks) {
  return escapable_in(backticks == Wrapper::Kind::QuotedBackticks ? Syntax::Double
                                                                  : Syntax::HereDocument);
}

/// Quotes a value for `"${x:-…}"`. There bash's parser acts on `'` and `<(`, although they end up
/// as text.
std::string in_quoted_default(std::string_view value) {
  const std::string text =
      replace_all(with_backslashes(value, escapable_in(Syntax::QuotedDefault)), "'", R"("'")");
  return replace_all(text, "(", R"x("(")x");
}

std::string quoted_for(std::string_view value, const Place& place) {
  switch (place.syntax) {
    case Syntax::Single:
      return in_single_quotes(value);
    case Syntax::Escaped:
      return with_backslashes(value, "\\'");
    case Syntax::Double:
    case Syntax::NestedDouble:
    case Syntax::HereDocument:
      return with_backslashes(value, escapable_in(place.syntax));
    case Syntax::QuotedDefault:
      return in_quoted_default(value);
    case Syntax::Comment:
      return replace_all(value, "\n", " ");
    case Syntax::LiteralHereDocument:
      return std::string(value);
    case Syntax::Expression:
    case Syntax::Bare:
    case Syntax::Pattern:
      break;
  }
  if (place.syntax == Syntax::Expression && place.use == Use::Arithmetic) {
    return std::string(value);
  }
  return '\'' + in_single_quotes(value) + '\'';
}

/// Reads a value's text as bash does, and gives up at anything that bash would act on.
class LiteralReader {
 public:
  /// `next` is the character after the text.
  LiteralReader(std::string_view text, char next) : rest_(text), next_(next) {}

  /// Reads text in double quotes or a similar place. The characters in `active` must be escaped,
  /// and those in `escapable` may be.
  std::optional<std::string> read_escapes(std::string_view active, std::string_view escapable) && {
    while (!rest_.empty()) {
      if (!read_escaped_letter(active, escapable)) {
        return std::nullopt;
      }
    }
    return value_;
  }

  /// Reads text in which single quotes have their meaning. It sets `syntax` to the one in force at
  /// the end.
  std::optional<std::string> read_quotes(Syntax& syntax, const Place& place) && {
    const Syntax unquoted =
        syntax == Syntax::Single || syntax == Syntax::Escaped ? Syntax::Bare : syntax;
    while (!rest_.empty()) {
      const bool is_quoted = syntax != unquoted;
      if (rest_.starts_with('\'')) {
        syntax = is_quoted ? unquoted : Syntax::Single;
        rest_.remove_prefix(1);
      } else if (syntax == Syntax::Single) {
        keep(0);
      } else {
        const bool is_text = is_quoted ? read_in_escaped_quotes() : read_unquoted(syntax, place);
        if (!is_text) {
          return std::nullopt;
        }
      }
    }
    return value_;
  }

  std::optional<std::string> read_quoted_default() && {
    while (!rest_.empty()) {
      if (rest_.starts_with("<(") || rest_.starts_with(">(")) {
        return std::nullopt;
      }
      if (rest_.starts_with(R"("'")") || rest_.starts_with(R"x("(")x")) {
        keep(1);
        rest_.remove_prefix(1);
      } else if (!read_escaped_letter("$`\"}'", escapable_in(Syntax::QuotedDefault))) {
        return std::nullopt;
      }
    }
    return value_;
  }

 private:
  /// Adds the character at the offset to the value, and moves past it.
  void keep(std::size_t offset) {
    value_ += rest_[offset];
    rest_.remove_prefix(offset + 1);
  }

  [[nodiscard]] char second() const { return rest_.size() > 1 ? rest_[1] : next_; }

  /// This and the next two functions read one character. They return false if bash would act on it.
  bool read_escaped_letter(std::string_view active, std::string_view escapable) {
    const bool is_backslash = rest_.starts_with('\\');
    const bool escapes = is_backslash && is_among(second(), escapable);
    const bool is_active = !escapes && is_among(rest_.front(), active);
    const bool joins_lines = is_backslash && second() == '\n';
    const bool escapes_following_text = escapes && rest_.size() == 1;
    if (is_active || joins_lines || escapes_following_text) {
      return false;
    }
    keep(escapes ? 1 : 0);
    return true;
  }

  bool read_in_escaped_quotes() {
    if (rest_.starts_with("\\\n")) {
      keep(0);
      return true;
    }
    const bool is_code = rest_.starts_with('\\') && is_among(second(), "abeEfnrtv01234567xuUc");
    return !is_code && read_escaped_letter("", "\\'\"?");
  }

  bool read_unquoted(Syntax syntax, const Place& place) {
    if (rest_.starts_with('\\') && rest_.size() > 1 && second() != '\n') {
      keep(1);
      return true;
    }
    const bool is_active =
        syntax == Syntax::Bare ? is_active_in_word() : is_active_in_pattern(place.use);
    keep(0);
    return !is_active;
  }

  [[nodiscard]] bool is_active_in_word() const {
    const char letter = rest_.front();
    return is_among(letter, " \t\n|&;()<>$`\\\"*?[{}") ||
           (value_.empty() && is_among(letter, "#~!"));
  }

  /// This also serves a subscript, where spaces are text too.
  [[nodiscard]] bool is_active_in_pattern(Use use) const {
    const char letter = rest_.front();
    const bool opens_group = letter == '(' && (value_.empty() || is_among(value_.back(), "<>@+!"));
    if (opens_group || is_among(letter, "$`\\\"}") || (value_.empty() && letter == '~')) {
      return true;
    }
    if (use == Use::Replacement) {
      return letter == '&';
    }
    const bool joins_operator = value_.empty() && is_among(letter, "#%,^");
    return joins_operator || is_among(letter, "*?[") || (letter == '/' && use == Use::Search);
  }

  std::string_view rest_;
  char next_;
  std::string value_;
};

/// Reads a value's text after any backticks around it have taken their backslashes.
std::optional<std::string> read_unwrapped(const std::string& text, const Place& place,
                                          std::string_view following) {
  LiteralReader reader(text, following.empty() ? '\n' : following.front());
  switch (place.syntax) {
    case Syntax::Double:
      return std::move(reader).read_escapes("$`\"", escapable_in(Syntax::Double));
    case Syntax::NestedDouble:
      return std::move(reader).read_escapes("$`\"\\", escapable_in(Syntax::Double));
    case Syntax::HereDocument:
      return std::move(reader).read_escapes("$`", escapable_in(Syntax::HereDocument));
    case Syntax::QuotedDefault:
      return std::move(reader).read_quoted_default();
    case Syntax::Comment:
      return contains(text, "\n") ? std::nullopt : std::optional(text);
    case Syntax::LiteralHereDocument:
      return text;
    case Syntax::Expression:
    case Syntax::Single:
    case Syntax::Escaped:
    case Syntax::Bare:
    case Syntax::Pattern:
      break;
  }
  if (place.syntax == Syntax::Expression && place.use == Use::Arithmetic) {
    return text;
  }
  if (place.neighbour == Neighbour::Redirection && parse_integer(text)) {
    return std::nullopt;
  }
  Syntax syntax = place.syntax;
  const std::optional<std::string> value = std::move(reader).read_quotes(syntax, place);
  // `$'…'` may go on as `'…'`, if the rest of it reads the same either way.
  const std::size_t end = following.find_first_of("'\\$");
  const bool is_rest_plain = end != std::string_view::npos && following[end] == '\'';
  const bool reads_on_alike = syntax == place.syntax || (place.syntax == Syntax::Escaped &&
                                                         syntax == Syntax::Single && is_rest_plain);
  return reads_on_alike ? value : std::nullopt;
}

}  // namespace

std::string write_literal(std::string_view value, const Place& place) {
  std::string text = quoted_for(value, place);
  for (const Wrapper& wrapper : place.wrappers | std::views::reverse) {
    if (wrapper.is_backticks()) {
      text = with_backslashes(text, "\\`");
    }
  }
  return text;
}

std::optional<std::string> read_literal(std::string_view written, const Place& place,
                                        std::string_view following) {
  const char next = following.empty() ? '\n' : following.front();
  std::optional<std::string> text(written);
  for (const Wrapper& wrapper : place.wrappers) {
    if (wrapper.is_backticks()) {
      text = LiteralReader(*text, next).read_escapes("`", escapable_in(wrapper.kind));
    } else if (wrapper.kind == Wrapper::Kind::HereDocument &&
               !LiteralReader(*text, next).read_escapes("", "\\")) {
      return std::nullopt;  // A backslash would join two lines.
    }
    if (!text) {
      return std::nullopt;
    }
  }
  return read_unwrapped(*text, place, following);
}

}  // namespace ml_task::shell
