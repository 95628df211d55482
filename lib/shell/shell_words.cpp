// The part of Reader that reads one word, with its quotes and expansions.

#include <algorithm>
#include <utility>

#include "shell/shell_reader.hpp"

namespace ml_task::shell {
namespace {

/// Past this many constructs within each other, the rest of a script is not read.
constexpr int max_depth = 64;

std::size_t name_size(std::string_view text) {
  return std::min(text.find_first_not_of(name_letters), text.size());
}

/// Returns the size of a name that may hold value marks.
std::size_t marked_name_size(std::string_view text) {
  std::size_t size = name_size(text);
  while (text.substr(size).starts_with(value_mark)) {
    size += 1 + name_size(text.substr(size + 1));
  }
  return size;
}

/// Returns whether the `((` that `text` starts with is closed by `))`. If not, it opens two groups.
bool is_arithmetic(std::string_view text) {
  int open = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '\'' || text[at] == '"') {
      at = std::min(text.find(text[at], at + 1), text.size());
    } else if (text[at] == '(') {
      ++open;
    } else if (text[at] == ')' && --open == 0) {
      return text.substr(at).starts_with("))");
    }
  }
  return true;
}

}  // namespace

Reader::Scope::Scope(Reader& reader, Syntax syntax, Use use)
    : reader_(reader),
      syntax_(std::exchange(reader.place_.syntax, syntax)),
      use_(std::exchange(reader.place_.use, use)) {
  if (++reader.depth_ > max_depth) {
    reader.place_.use = Use::Word;
    reader.advance(reader.rest().size());
  }
}

Reader::Scope::~Scope() {
  --reader_.depth_;
  reader_.place_.syntax = syntax_;
  reader_.place_.use = use_;
}

bool Reader::next_is_any(std::string_view letters) const {
  return !is_done() && letters.find(text_[at_]) != std::string_view::npos;
}

void Reader::advance(std::size_t size) {
  const std::string_view passed = rest().substr(0, size);
  script_.places.insert(script_.places.end(), std::ranges::count(passed, value_mark), place_);
  at_ += passed.size();
}

bool Reader::take(std::string_view text) {
  if (!next_is(text)) {
    return false;
  }
  advance(text.size());
  return true;
}

Reader::Word Reader::read_word(bool may_assign) {
  const std::size_t start = at_;
  const std::size_t first_place = script_.places.size();
  const std::size_t size = marked_name_size(rest());
  if (may_assign && size > 0 && rest().substr(size).starts_with('[')) {  // as in `a[1]=b`
    advance(size);
    read_expression('[', ']', Use::Subscript);
  }
  while (!is_done()) {
    const char previous = at_ > start ? text_[at_ - 1] : ' ';
    if (take("<(") || take(">(")) {
      read_substitution();
    } else if (previous == '=' && take("(")) {
      read_array();
    } else if (next_is("(") && contains("?*+@", {&previous, 1})) {  // a pattern such as `@(a|b)`
      read_balanced('(', ')');
    } else if (next_is_any(" \t\n;&|()<>")) {
      break;
    } else {
      read_piece();
    }
  }
  return {text_.substr(start, at_ - start), first_place, script_.places.size()};
}

void Reader::read_array() {
  const Scope array(*this, Syntax::Bare);
  while (!is_done() && !take(")")) {
    if (next_is("#")) {
      const Scope comment(*this, Syntax::Comment);
      advance(rest().find('\n'));
    } else if (next_is_any(" \t\n;&|(<>") && !next_is("<(") && !next_is(">(")) {
      advance(1);
    } else {
      if (next_is("[")) {
        read_expression('[', ']', Use::Subscript);
      }
      read_word(false);
    }
  }
}

/// Reads one character, or one whole construct, where quotes have their meaning.
void Reader::read_piece() {
  if (take("'")) {
    const Scope quotes(*this, Syntax::Single);
    advance(rest().find('\''));
    advance(1);
  } else if (take("$'")) {
    const Scope quotes(*this, Syntax::Escaped);
    while (!is_done() && !take("'")) {
      advance(next_is("\\") ? 2 : 1);
    }
  } else if (take("\"")) {
    const bool is_nested = place_.syntax == Syntax::QuotedDefault;
    const Scope quotes(*this, is_nested ? Syntax::NestedDouble : Syntax::Double);
    while (!is_done() && !take("\"")) {
      read_quoted_piece();
    }
  } else {
    read_quoted_piece();
  }
}

/// Reads one character, or one whole construct, where quotes are ordinary characters.
void Reader::read_quoted_piece() {
  if (next_is("$")) {
    read_dollar();
  } else if (next_is("`")) {
    read_backticks();
  } else {
    advance(next_is("\\") ? 2 : 1);
  }
}

void Reader::read_dollar() {
  advance(1);
  if (read_arithmetic()) {
    return;
  }
  if (take("(")) {
    read_substitution();
  } else if (next_is("[")) {
    read_expression('[', ']', Use::Arithmetic);
  } else if (take("{")) {
    read_braces();
  } else if (!take("$")) {
    const std::string_view name = rest().substr(0, name_size(rest()));
    advance(name.size());
    if (name.empty() || is_identifier(name)) {
      place_.neighbour = name.empty() ? Neighbour::Dollar : Neighbour::Variable;
      advance(rest().find_first_not_of(value_mark));
      place_.neighbour = Neighbour::None;
    }
  }
}

void Reader::read_braces() {
  const bool is_quoted = place_.syntax == Syntax::Double || place_.syntax == Syntax::HereDocument ||
                         place_.syntax == Syntax::QuotedDefault ||
                         place_.syntax == Syntax::NestedDouble;
  const std::string_view name = rest().substr(0, name_size(rest()));
  {
    const Scope in_name(*this, place_.syntax, Use::Word);
    if (next_is_any("#!@*?$-")) {
      advance(1);
    }
    advance(marked_name_size(rest()));
  }
  if (next_is("[")) {
    read_expression('[', ']', Use::Subscript);
  } else if (next_is("}") && is_identifier(name)) {
    script_.expanded.emplace_back(name);
  }
  const bool has_colon = take(":");
  if (next_is("=")) {
    script_.assigned.emplace_back(name);
  }
  if (next_is_any("-=+?")) {
    read_brace_word(is_quoted ? Syntax::QuotedDefault : Syntax::Bare, place_.use, "}");
  } else if (has_colon) {
    read_brace_word(Syntax::Expression, Use::Arithmetic, "}");
  } else if (take("//") || take("/")) {
    const bool is_text = place_.use == Use::Text;
    read_brace_word(Syntax::Pattern, is_text ? Use::Search : place_.use, "/}");
    read_brace_word(Syntax::Pattern, is_text ? Use::Replacement : place_.use, "}");
  } else {
    read_brace_word(Syntax::Pattern, place_.use, "}");
  }
  take("}");
}

void Reader::read_brace_word(Syntax syntax, Use use, std::string_view ends) {
  const Scope word(*this, syntax, use);
  // In `"${x:-'…'}"` the single quotes are text, and yet they hide a `}`.
  bool is_in_single_quotes = false;
  while (!is_done() && (is_in_single_quotes || !next_is_any(ends))) {
    if (syntax == Syntax::QuotedDefault && take("'")) {
      is_in_single_quotes = !is_in_single_quotes;
    } else {
      read_piece();
    }
  }
}

void Reader::read_substitution() {
  const Scope commands(*this, Syntax::Bare, Use::Text);
  std::vector<PendingDocument> outer = std::exchange(pending_, {});
  ++place_.substitutions;
  read_commands(true);
  --place_.substitutions;
  pending_ = std::move(outer);
}

void Reader::read_backticks() {
  const bool is_quoted = place_.syntax == Syntax::Double;
  const Scope commands(*this, Syntax::Bare, Use::Text);
  if (!take("`")) {
    return;
  }
  std::string inner;
  for (; !is_done() && !next_is("`"); ++at_) {
    if (next_is("\\$") || next_is("\\`") || next_is("\\\\") || (is_quoted && next_is("\\\""))) {
      ++at_;
    }
    inner += text_[at_];
  }
  take("`");
  Place place = place_;
  ++place.substitutions;
  place.wrappers.push_back({is_quoted ? Wrapper::Kind::QuotedBackticks : Wrapper::Kind::Backticks});
  Reader(inner, std::move(place), depth_, script_).read_commands(false);
}

/// Reads from `open` past the `close` that matches it.
void Reader::read_balanced(char open, char close) {
  int unclosed = 0;
  while (!is_done()) {
    if (text_[at_] == open) {
      ++unclosed;
    } else if (text_[at_] == close) {
      --unclosed;
    }
    if (const std::size_t size = name_size(rest()); size > 0) {
      script_.assigned.emplace_back(rest().substr(0, size));
      advance(size);
    } else {
      read_piece();
    }
    if (unclosed == 0) {
      return;
    }
  }
}

void Reader::read_expression(char open, char close, Use use) {
  const Scope expression(*this, Syntax::Expression, use);
  read_balanced(open, close);
}

/// Returns false unless `((…))` comes next.
bool Reader::read_arithmetic() {
  if (!next_is("((") || !is_arithmetic(rest())) {
    return false;
  }
  read_expression('(', ')', Use::Arithmetic);
  return true;
}

}  // namespace ml_task::shell
