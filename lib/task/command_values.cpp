#include "task/command_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "shell/shell_literal.hpp"
#include "shell/shell_text.hpp"

namespace ml_task {
namespace {

using shell::Neighbour;
using shell::Place;
using shell::Use;

/// How much of the text beside a value is looked at.
constexpr std::size_t max_context = 1000;

bool is_word(std::string_view text) {
  return is_identifier('_' + std::string(text));
}

bool has_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

/// Returns whether the value is whole numbers, joined by signs. A variable of the environment or of
/// the command may stand for a number.
bool is_arithmetic(std::string_view value, std::string_view command) {
  std::string terms(value);
  std::ranges::replace_if(terms, [](char letter) { return has_any({&letter, 1}, "+-*/%"); }, ' ');
  return std::ranges::all_of(split(terms, ' '), [&](const std::string& term) {
    const bool is_hexadecimal = term.starts_with("0x") && is_word(term);
    const bool is_variable =
        is_identifier(term) && (term == to_upper(term) || contains(command, term + '='));
    return term.empty() || parse_integer(term) || is_hexadecimal || is_variable;
  });
}

UnsafeValue refusal(const Slot& slot, std::string_view problem, std::string help) {
  return {
      fmt::format("the value of `{}` cannot be filled in safely, because {}", slot.name, problem),
      std::move(help)};
}

/// Refuses a value that bash would act on, however it is quoted.
std::optional<UnsafeValue> check_use(const Slot& slot, const Place& place,
                                     std::string_view command) {
  const std::string_view value = slot.value;
  if (value.find('\0') != std::string_view::npos) {
    return refusal(slot, "it holds a NUL character", "remove that; no program can be given one");
  }
  if (place.use == Use::Arithmetic && !is_arithmetic(value, command)) {
    return refusal(slot, "the shell does arithmetic with it, and it is not a whole number",
                   "give a whole number, or pass the value to a program that does the sum");
  }
  if ((place.use == Use::Subscript && has_any(value, "$`[]()<>\\'\"\n")) ||
      (place.use == Use::Reread && has_any(value, "$`(\\'\""))) {
    return refusal(slot, "the shell would expand it again, as a subscript or a name",
                   "give a value without `$`, quotes, backticks or brackets");
  }
  if (place.use == Use::Word && !is_word(value)) {
    return refusal(slot, "it becomes part of a name", "give only letters, digits and `_`");
  }
  if (place.neighbour == Neighbour::Dollar && !is_identifier(value)) {
    return refusal(slot, "it follows a `$`", "remove that `$`, or write `\\$` for a dollar sign");
  }
  if (place.neighbour == Neighbour::Variable && !value.empty() && is_word(value.substr(0, 1))) {
    return refusal(slot, "it would join the name of the variable before it",
                   "put that variable's name in braces, as in `${DIR}`");
  }
  return std::nullopt;
}

/// Returns text that bash reads back as the value, or nothing if there is none. The rough quoting
/// is tried first, because the hashes of existing tasks cover the text that it gives.
std::optional<std::string> literal_for(std::string_view value, const Place& place, Quoting rough,
                                       std::string_view following) {
  const auto reads_back = [&](const std::string& text) {
    const std::optional<std::string> read = shell::read_literal(text, place, following);
    return read && (*read == value || place.syntax == shell::Syntax::Comment);
  };
  if (std::string text = as_literal(value, rough); reads_back(text)) {
    return text;
  }
  if (std::string text = shell::write_literal(value, place); reads_back(text)) {
    return text;
  }
  return std::nullopt;
}

bool ends_here_document(const shell::HereDocument& document, std::string line) {
  if (document.strips_tabs) {
    line.erase(0, line.find_first_not_of('\t'));
  }
  const bool closes_substitution =
      document.is_substituted && line.starts_with(document.end_word) && contains(line, ")");
  return line == document.end_word || closes_substitution;
}

/// Returns whether the value in the bytes [begin, end) of the text would end the here-document
/// early, or would lose its leading tabs.
bool breaks_here_document(const shell::HereDocument& document, std::string_view text,
                          std::size_t begin, std::size_t end) {
  const std::size_t start = begin - std::min(begin, max_context);
  const std::string_view before = text.substr(start, begin - start);
  const std::string_view after = text.substr(end, max_context);
  const std::string line_start(before.substr(before.rfind('\n') + 1));
  const std::string written(text.substr(begin, end - begin));
  const bool starts_line = line_start.find_first_not_of('\t') == std::string::npos;
  if (document.strips_tabs &&
      (contains(written, "\n\t") || (starts_line && written.starts_with('\t')))) {
    return true;
  }
  const Strings lines =
      split(line_start + written + std::string(after.substr(0, after.find('\n'))), '\n');
  return std::ranges::any_of(
      lines, [&](const std::string& line) { return ends_here_document(document, line); });
}

/// `filled` gives the places of the values in `text`.
std::optional<UnsafeValue> check_here_documents(const shell::Script& script, std::string_view text,
                                                const std::vector<Slot>& filled) {
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const Slot& slot = filled[i];
    for (const shell::Wrapper& wrapper : script.places[i].wrappers) {
      if (wrapper.is_backticks()) {
        continue;
      }
      const shell::HereDocument& document = script.here_documents[wrapper.here_document];
      if (breaks_here_document(document, text, slot.begin, slot.end)) {
        return refusal(slot, "a line of it would end its here-document or lose its tabs",
                       "end the here-document with another word, and start it with `<<` in place "
                       "of `<<-`");
      }
    }
  }
  return std::nullopt;
}

/// Reads the command with a mark in place of each slot, so that the script has a Place for each.
shell::Script read_with_marks(std::string_view lead, std::string_view command,
                              const std::vector<Slot>& slots) {
  const auto unmarked = [](std::string_view text) {
    return replace_all(text, {&shell::value_mark, 1}, " ");
  };
  std::string marked = unmarked(lead);
  std::size_t copied = 0;
  for (const Slot& slot : slots) {
    marked += unmarked(command.substr(copied, slot.begin - copied)) + shell::value_mark;
    copied = slot.end;
  }
  return shell::read_script(marked + unmarked(command.substr(copied)));
}

}  // namespace

FilledCommand fill_command(std::string_view lead, std::string_view command,
                           const std::vector<Slot>& slots) {
  const shell::Script script = read_with_marks(lead, command, slots);
  const std::vector<Quoting> rough = quoting_of(command);
  std::string text;
  std::vector<Slot> filled = slots;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Slot& slot = slots[i];
    const Place& place = script.places.at(i);
    if (std::optional<UnsafeValue> unsafe = check_use(slot, place, command)) {
      return {.refusal = std::move(unsafe)};
    }
    const std::optional<std::string> literal =
        literal_for(slot.value, place, rough[slot.begin], command.substr(slot.end, max_context));
    if (!literal) {
      return {.refusal = refusal(slot, "no quoting keeps it as text in its place",
                                 fmt::format("start the command with the line `value=${{{}}}`, and "
                                             "write `${{value}}` in this place",
                                             slot.name))};
    }
    text.append(command, copied, slot.begin - copied);
    filled[i].begin = text.size();
    text += *literal;
    filled[i].end = text.size();
    copied = slot.end;
  }
  text.append(command, copied);
  if (std::optional<UnsafeValue> unsafe = check_here_documents(script, text, filled)) {
    return {.refusal = std::move(unsafe)};
  }
  return {.text = std::move(text)};
}

}  // namespace ml_task
