#include "sweep/named_values.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace ml_task::sweep {
namespace {

/// How much of the text on each side of a name is looked at.
constexpr std::size_t max_context = 500;

bool is_name_letter(char letter) {
  return is_identifier(std::string{'_', letter}) || contains("/.-", {&letter, 1});
}

std::string_view after_any(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

/// Removes the first of `prefixes` that `text` starts with, and returns whether there was one.
bool take_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (text.starts_with(prefix)) {
      text.remove_prefix(prefix.size());
      return true;
    }
  }
  return false;
}

/// Returns whether the word is in `words`, which has a space before and after each.
bool is_among(std::string_view word, std::string_view words) {
  return !word.empty() && contains(words, ' ' + to_lower(word) + ' ');
}

/// Returns whether the word shows that a name and a number beside it are part of a sentence.
bool is_free_text(std::string_view word) {
  return is_among(word,
                  " a after an and are as at because before best but by for from highest if in is "
                  "its lowest of on or over previous reached reaches since target than that the "
                  "this times to under until using vs was when which while with ");
}

bool ends_with_chinese(std::string_view text) {
  if (text.size() < 3) {
    return false;
  }
  const auto lead = static_cast<unsigned char>(text[text.size() - 3]);
  return lead >= 0xE4 && lead <= 0xE9;
}

/// Returns the end of `before` that belongs to the name after it, such as `lm ` or `验证`.
std::string_view qualifier_in(std::string_view before) {
  std::string_view rest = before;
  if (rest.ends_with(' ')) {
    rest.remove_suffix(1);
  }
  if (ends_with_chinese(rest)) {
    while (ends_with_chinese(rest)) {
      rest.remove_suffix(3);
    }
    return before.substr(rest.size());
  }
  while (!rest.empty() && is_name_letter(rest.back())) {
    rest.remove_suffix(1);
  }
  const std::string_view word = trim(before.substr(rest.size()));
  const bool is_word = is_identifier(replace_all(word, "-", "_")) && !word.starts_with('-');
  // These end the field before: `phase=train loss=1`, `lr: nan loss: 1`, `INFO loss=1`.
  const bool is_other_field =
      rest.ends_with('=') || is_among(word, " debug false inf info nan none true warning ");
  return is_word && !is_other_field ? before.substr(rest.size()) : "";
}

/// Returns whether the text after a number ends its field, or starts another such as `grad
/// norm 1.5`.
bool ends_field(std::string_view rest) {
  take_any(rest, {"%"});
  if (trim(rest).empty() || trim(rest) == "." || rest.starts_with("  ") || rest.starts_with('\t')) {
    return true;
  }
  const bool has_space = take_any(rest, {" "});
  if (take_any(rest, {",", ";", "|", "(", ")", "[", "]", "}", "\"", "- ", "±", "+/-", "，", "│"})) {
    return true;
  }
  if (!has_space) {
    return false;
  }
  constexpr std::size_t max_words = 3;
  const Strings words = split(rest, ' ');
  for (std::size_t i = 0; i < std::min(words.size(), max_words); ++i) {
    if (is_free_text(words[i])) {
      return false;
    }
    if (words[i].find_first_of("=:") != std::string::npos ||
        (i > 0 && read_printed_number(words[i]).value)) {
      return true;
    }
  }
  return false;
}

bool is_present(const PrintedNumber& number) {
  return number.value || number.remark != PrintedNumber::Remark::None;
}

/// Reads `= 0.5` and `": 0.5`.
PrintedNumber read_after_sign(std::string_view after) {
  after = after_any(after, " \t\"'");
  return take_any(after, {"=", ":", "："}) ? read_printed_number(after) : PrintedNumber();
}

/// Reads ` 0.5`, MindSpore's ` is 0.5` and a table's ` | 0.5 |`, unless they look like prose.
PrintedNumber read_without_sign(std::string_view before, std::string_view after) {
  if (after_any(after, " \t").size() == after.size() || is_free_text(trim(qualifier_in(before)))) {
    return {};
  }
  after = after_any(after, " \t");
  const bool is_in_table = trim(before).ends_with('|') || trim(before).ends_with("│");
  const bool is_next_cell = is_in_table && take_any(after, {"|", "│"});
  take_any(after, {"is "});
  const PrintedNumber number = read_printed_number(after);
  if (!is_present(number) || number.is_wrapped) {
    return number;
  }
  const std::string_view rest = after.substr(number.end);
  std::string_view next = trim(rest);
  if (is_in_table && take_any(next, {"|", "│"})) {
    return number;
  }
  // A whole number after a name is more often a count or an index.
  const bool is_whole = after.substr(0, number.end).find_first_of(".eEnN,") == std::string::npos;
  if (is_next_cell || is_whole || !ends_field(rest)) {
    return {};
  }
  return number;
}

}  // namespace

std::vector<NamedValue> find_named_values(std::string_view text, const std::string& name) {
  std::vector<NamedValue> found;
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const std::size_t start = at - std::min(at, max_context);
    const std::string_view before = text.substr(start, at - start);
    const std::string_view after = text.substr(at + name.size(), max_context);
    if (!before.empty() && is_name_letter(before.back())) {
      continue;
    }
    PrintedNumber number = read_after_sign(after);
    if (!is_present(number)) {
      number = read_without_sign(before, after);
    }
    if (is_present(number)) {
      found.push_back({std::string(qualifier_in(before)) + name, number});
    }
  }
  if (std::ranges::count(found, name, &NamedValue::name) > 0) {
    std::erase_if(found, [&](const NamedValue& value) { return value.name != name; });
  }
  return found;
}

}  // namespace ml_task::sweep
