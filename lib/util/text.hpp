#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// "`a`, `b` or `c`"
std::string list_choices(const Strings& choices);
/// "1 GPU", "2 GPUs"
std::string count_of(double count, std::string_view noun);

/// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> closest_match(std::string_view word, const Strings& candidates);

/// Whether `text` matches [A-Za-z_][A-Za-z0-9_]*.
bool is_identifier(std::string_view text);

/// Both read the whole text as a decimal, so `010` is ten. Infinity and NaN are not numbers.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
/// Reads true, yes, on and 1, and their opposites, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);
/// At most three decimals, without trailing zeros.
std::string format_number(double value);

/// "1.5 MiB"
std::string format_bytes(std::uint64_t bytes);

/// A number of GiB, or one with a unit. A unit without the `i` counts in powers of two as well, as
/// the platform's console does.
std::optional<double> parse_gibibytes(std::string_view text);

}  // namespace ml_task
