#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

// Reads a script as bash does, to list its commands and to say what surrounds each value in it.

namespace ml_task::shell {

/// Stands in a script for a value that is still to be written there.
inline constexpr char value_mark = '\0';

/// The innermost rules by which bash reads a place.
enum class Syntax : std::uint8_t {
  Bare,
  Single,               ///< `'…'`
  Escaped,              ///< `$'…'`
  Double,               ///< `"…"`
  QuotedDefault,        ///< `"${x:-…}"`
  NestedDouble,         ///< `"${x:-"…"}"`, where bash drops every backslash
  Pattern,              ///< `${x#…}` and `${x/…/…}`
  Expression,           ///< `$((…))` and `a[…]`, outside quotes
  HereDocument,         ///< after `<<END`
  LiteralHereDocument,  ///< after `<<'END'`
  Comment,
};

/// What bash does with the text at a place, once its quotes are gone.
enum class Use : std::uint8_t {
  Text,
  Search,       ///< the first part of `${x/…/…}`
  Replacement,  ///< its second part
  Arithmetic,   ///< evaluated, which runs any command within a subscript
  Subscript,    ///< a key, or arithmetic
  Reread,       ///< expanded again, as a variable's name after `declare` or `read` is
  Word,         ///< part of a name, or in a place too tangled to read
};

/// The text beside a value that would change its meaning, if the value had no quotes.
enum class Neighbour : std::uint8_t {
  None,
  Dollar,       ///< after `$`
  Variable,     ///< after `$name`
  Redirection,  ///< in a word of digits before `>` or `<`
};

/// A construct whose text bash cuts out of the script before it reads what is inside.
struct Wrapper {
  enum class Kind : std::uint8_t { Backticks, QuotedBackticks, HereDocument, LiteralHereDocument };
  Kind kind = Kind::Backticks;
  std::size_t here_document = 0;  ///< its index in the script's list

  [[nodiscard]] bool is_backticks() const {
    return kind == Kind::Backticks || kind == Kind::QuotedBackticks;
  }
};

/// Everything that decides how bash reads a value at one place in a script.
struct Place {
  Syntax syntax = Syntax::Bare;
  Use use = Use::Text;
  Neighbour neighbour = Neighbour::None;
  std::vector<Wrapper> wrappers;  ///< outermost first
  int substitutions = 0;          ///< how many `$(…)` and backticks are around it
};

struct HereDocument {
  std::string end_word;
  bool strips_tabs = false;
  bool is_substituted = false;  ///< then a line such as `END)` ends it too
};

/// A simple command. One without words stands for the end of a group, such as `done` or `)`.
struct Command {
  Strings keywords;     ///< such as `if` and `do`, before it
  Strings assignments;  ///< before its name
  Strings words;        ///< as written, without redirections
  std::string ending;   ///< `;`, `&`, `&&`, `||` or `|`
  bool is_substituted = false;
};

struct Script {
  std::vector<Place> places;  ///< one for each value_mark, in order
  std::vector<HereDocument> here_documents;
  std::vector<Command> commands;
  Strings expanded;  ///< each `name` of a plain `${name}`
  Strings assigned;  ///< each name in arithmetic or in `${name:=…}`, which may set it
};

/// Reads any text, even a script with syntax errors, and never throws.
Script read_script(std::string_view text);

}  // namespace ml_task::shell
