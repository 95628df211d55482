#include "task/grep_pattern.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "util/text.hpp"

namespace ml_task {
namespace {

constexpr std::size_t max_pattern_size = 1000;
/// The C library writes a repeat out in full, so nested ones could take all the memory.
constexpr std::int64_t max_repeats = 1000;

class CompiledPattern {
 public:
  explicit CompiledPattern(const std::string& pattern)
      : status_(regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {}
  ~CompiledPattern() {
    if (status_ == 0) {
      regfree(&compiled_);
    }
  }
  CompiledPattern(const CompiledPattern&) = delete;
  CompiledPattern& operator=(const CompiledPattern&) = delete;

  [[nodiscard]] std::optional<std::string> error() const {
    if (status_ == 0) {
      return std::nullopt;
    }
    std::array<char, 200> text{};
    regerror(status_, &compiled_, text.data(), text.size());
    return text.data();
  }
  [[nodiscard]] bool matches(const char* line) const {
    return regexec(&compiled_, line, 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
  int status_;
};

/// `letter` follows a backslash.
PatternProblem unknown_escape(char letter, bool is_in_brackets) {
  static const std::map<char, std::string> classes{
      {'d', "0-9"}, {'s', "[:space:]"}, {'w', "[:alnum:]_"}, {'t', "[:blank:]"}};
  PatternProblem problem{fmt::format("`grep -E` does not know `\\{}`{}", letter,
                                     is_in_brackets ? " inside brackets" : ""),
                         "write the character itself, or a class such as `[0-9]`; a pattern "
                         "matches within one line"};
  if (classes.contains(letter)) {
    const std::string& members = classes.at(letter);
    problem.help =
        fmt::format("write `{}` in its place", is_in_brackets ? members : '[' + members + ']');
  } else if (letter == 'D') {
    problem.help = "write `[^0-9]` in its place";
  }
  return problem;
}

/// Returns the brackets that the text starts with, or all of it if they never close.
std::string_view leading_brackets(std::string_view text) {
  // A `]` that comes first is a member.
  std::size_t at = text.starts_with("[^") ? 2 : 1;
  const std::size_t first = at;
  while (at < text.size() && (text[at] != ']' || at == first)) {
    const std::size_t class_end = text.find(":]", at + 2);
    const bool starts_class = text.substr(at).starts_with("[:") && class_end != std::string::npos;
    at = starts_class ? class_end + 2 : at + 1;
  }
  return text.substr(0, at + 1);
}

std::optional<PatternProblem> problem_in_brackets(std::string_view brackets) {
  if (brackets.size() > 4 && brackets.starts_with("[:") && brackets.ends_with(":]")) {
    return PatternProblem{fmt::format("`{}` needs a second pair of brackets", brackets),
                          fmt::format("write `[{}]`", brackets)};
  }
  for (const char letter : std::string_view("dDsSwWt")) {
    if (contains(brackets, std::string{'\\', letter})) {
      return unknown_escape(letter, /*is_in_brackets=*/true);
    }
  }
  return std::nullopt;
}

/// Looks for what Python and Perl have and grep lacks. grep would take most of it for plain text.
std::optional<PatternProblem> find_foreign_syntax(std::string_view rest) {
  while (!rest.empty()) {
    std::size_t size = 1;
    if (rest.starts_with("(?")) {
      return PatternProblem{"`grep -E` does not know groups that start with `(?`",
                            "write a plain group, and `[Nn]` for a letter in either case"};
    }
    if (rest.front() == '[') {
      size = leading_brackets(rest).size();
      if (auto problem = problem_in_brackets(rest.substr(0, size))) {
        return problem;
      }
    } else if (rest.front() == '\\' && rest.size() > 1) {
      size = 2;
      const bool is_letter = std::isalpha(static_cast<unsigned char>(rest[1])) != 0;
      if (is_letter && !contains("bBsSwW", rest.substr(1, 1))) {
        return unknown_escape(rest[1], /*is_in_brackets=*/false);
      }
    }
    rest.remove_prefix(size);
  }
  return std::nullopt;
}

/// Returns at least the number of copies that the counts in braces ask for.
std::int64_t count_repeats(std::string_view pattern) {
  std::int64_t repeats = 1;
  for (std::size_t at = pattern.find('{', 1); at != std::string::npos && repeats <= max_repeats;
       at = pattern.find('{', at + 1)) {
    std::int64_t count = 1;
    for (const std::string& bound :
         split(pattern.substr(at + 1, pattern.find('}', at) - at - 1), ',')) {
      count = std::clamp(parse_integer(bound).value_or(0), count, max_repeats + 1);
    }
    const bool may_be_nested = contains(")}*+?", pattern.substr(at - 1, 1));
    repeats = may_be_nested ? repeats * count : std::max(repeats, count);
  }
  return repeats;
}

bool is_control_character(char letter) {
  return std::iscntrl(static_cast<unsigned char>(letter)) != 0 && letter != '\t';
}

}  // namespace

std::string as_one_line(const std::string& pattern) {
  return pattern.substr(0, pattern.find_last_not_of('\n') + 1);
}

std::optional<PatternProblem> find_pattern_problem(const std::string& pattern) {
  if (pattern.size() > max_pattern_size || count_repeats(pattern) > max_repeats) {
    return PatternProblem{fmt::format("a pattern may have at most {} bytes and {} repeats",
                                      max_pattern_size, max_repeats),
                          "shorten it, and write `+` for a large count"};
  }
  if (std::ranges::any_of(pattern, is_control_character)) {
    return PatternProblem{"this pattern holds a line break or another control character",
                          "write it on one line and in single quotes; in double quotes, YAML "
                          "itself reads `\\b` and `\\n`"};
  }
  if (auto problem = find_foreign_syntax(pattern)) {
    return problem;
  }
  if (const std::optional<std::string> error = CompiledPattern(pattern).error()) {
    return PatternProblem{"`grep -E` cannot read this pattern: " + *error,
                          "put a backslash before a bracket or a `*` that stands for itself"};
  }
  return std::nullopt;
}

bool matches_every_line(const std::string& pattern) {
  const CompiledPattern compiled(pattern);
  return compiled.matches("") && compiled.matches("x");
}

bool matches_only_one_text(const std::string& pattern) {
  return pattern.find_first_of("[.*+?{|\\") == std::string::npos;
}

}  // namespace ml_task
