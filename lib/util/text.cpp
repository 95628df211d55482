#include "util/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace ml_task {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Insertions, deletions, replacements and swaps of neighbours each count as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, replace});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[from.size()][to.size()];
}

template <typename Number>
std::optional<Number> parse_entire(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) {
    return std::nullopt;
  }
  return value;
}

/// Allows one edit for every three letters of `typed`, and at least one. The first of equals wins.
std::optional<std::string> match_by_typo(const std::string& typed, const Strings& candidates) {
  const std::size_t max_distance = std::max<std::size_t>(1, typed.size() / 3);
  std::size_t best_distance = max_distance + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (typed.size() >= candidate.size() + best_distance) {
      continue;  // It cannot win, and comparing a very long word would be slow.
    }
    const std::size_t distance = edit_distance(typed, to_lower(candidate));
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

/// Finds a name from which a word was left off or added, such as `RoleReplicas` for `Replicas`.
std::optional<std::string> match_by_part(const std::string& typed, const Strings& candidates) {
  constexpr std::size_t min_length = 3;
  for (const std::string& candidate : candidates) {
    const std::string known = to_lower(candidate);
    if (typed.size() < min_length || known.size() < min_length) {
      continue;
    }
    if (contains(known, typed) || typed.starts_with(known)) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = lower(letter);
  }
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left == right || std::ranges::equal(left, right, {}, lower, lower);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) {
      return parts;
    }
    text.remove_prefix(end + 1);
  }
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) {
      result += separator;
    }
    result += part;
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string list_choices(const Strings& choices) {
  std::string result;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i > 0) {
      result += i + 1 == choices.size() ? " or " : ", ";
    }
    result += fmt::format("`{}`", choices[i]);
  }
  return result;
}

std::string count_of(double count, std::string_view noun) {
  return fmt::format("{} {}{}", format_number(count), noun, count == 1 ? "" : "s");
}

std::optional<std::string> closest_match(std::string_view word, const Strings& candidates) {
  const std::string typed = to_lower(word);
  if (std::optional<std::string> match = match_by_typo(typed, candidates)) {
    return match;
  }
  return match_by_part(typed, candidates);
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_word_character);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_entire<std::int64_t>(text);
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> value = parse_entire<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off" || word == "0") {
    return false;
  }
  return std::nullopt;
}

std::string format_number(double value) {
  std::string text = fmt::format("{:.3f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) {
    text.pop_back();
  }
  return text;
}

std::string format_bytes(std::uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  const char* unit = "B";
  for (const char* const larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (amount >= 1000) {
      amount /= 1024;
      unit = larger;
    }
  }
  const int decimals = bytes < 1000 ? 0 : 1;
  return fmt::format("{:.{}f} {}", amount, decimals, unit);
}

std::optional<double> parse_gibibytes(std::string_view text) {
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789.+"), text.size());
  const std::optional<double> count = parse_number(text.substr(0, unit_start));
  const std::string unit = to_lower(trim(text.substr(unit_start)));
  if (!count || unit.empty()) {
    return count;
  }
  const std::string suffix = unit.substr(1);
  if (!suffix.empty() && suffix != "i" && suffix != "b" && suffix != "ib") {
    return std::nullopt;
  }
  switch (unit.front()) {
    case 'm':
      return *count / 1024;
    case 'g':
      return count;
    case 't':
      return *count * 1024;
    default:
      return std::nullopt;
  }
}

}  // namespace ml_task
