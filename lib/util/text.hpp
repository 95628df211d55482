#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Splits, joins and compares strings, and parses and formats numbers.

namespace ml_task {

using Strings = std::vector<std::string>;

inline constexpr std::string_view decimal_digits = "0123456789";

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
bool contains(std::string_view text, std::string_view part);

/// Keeps empty parts, so there is always one more part than there are separators.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Returns text such as "`a`, `b` or `c`".
std::string list_choices(const Strings& choices);
/// Returns text such as "1 GPU" or "2 GPUs".
std::string count_of(double count, std::string_view noun);

/// Returns the candidate that `word` is most likely a typo of, or nothing if none is close.
std::optional<std::string> closest_match(std::string_view word, const Strings& candidates);

/// Returns whether `text` matches [A-Za-z_][A-Za-z0-9_]*.
bool is_identifier(std::string_view text);

/// Both read the whole text as a decimal, so `010` is ten. Infinity and NaN are not numbers.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
/// Reads true, yes, on and 1, and their opposites, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);
/// Prints at most three decimals, without trailing zeros.
std::string format_number(double value);

/// Returns text such as "1.5 MiB".
std::string format_bytes(std::uint64_t bytes);

/// Reads a size such as `8`, `512Mi` or `1TB`, and returns it in GiB, which is the default unit.
/// `GB` means GiB too, as it does in the platform's console.
std::optional<double> parse_gibibytes(std::string_view text);

}  // namespace ml_task
