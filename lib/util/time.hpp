#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Parses and formats times and durations.

namespace ml_task {

using Seconds = std::chrono::seconds;
using Duration = std::chrono::milliseconds;
using Time = std::chrono::time_point<std::chrono::system_clock, Duration>;

Time now();
/// Sets this process's clock ahead of the machine's, or behind it. The built-in server uses this to
/// play a platform whose clock differs from its client's.
void shift_clock(Duration offset);

inline std::int64_t to_unix_ms(Time time) {
  return time.time_since_epoch().count();
}
inline Time from_unix_ms(std::int64_t milliseconds) {
  return Time(Duration(milliseconds));
}

/// Both take a strftime pattern.
std::string format_utc(Time time, const char* pattern);
std::string format_local(Time time, const char* pattern);
/// Returns text such as `2025-01-02T03:04:05Z`.
std::string format_rfc3339(Time time);
/// Requires `Z` or an offset, with or without a fraction of a second.
std::optional<Time> parse_rfc3339(std::string_view text);

/// Both use the format of HTTP's Date header: `Thu, 02 Jan 2025 03:04:05 GMT`.
std::string format_http_date(Time time);
std::optional<Time> parse_http_date(const std::string& text);

/// Reads seconds (`90`), or numbers with the units ms, s, m, h and d (`1h30m`, `1.5h`).
std::optional<Duration> parse_duration(std::string_view text);
/// Returns the two largest units, as in `2h05m`. It rounds down, so use it only for display.
std::string format_duration(Duration duration);

}  // namespace ml_task
