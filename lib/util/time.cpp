#include "util/time.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <ctime>

#include "util/clock.hpp"
#include "util/text.hpp"

namespace ml_task {
namespace {

using namespace std::chrono_literals;

constexpr const char* http_date_pattern = "%a, %d %b %Y %H:%M:%S GMT";

Duration clock_shift{};

std::string format_time(Time time, const char* pattern, decltype(&gmtime_r) break_down) {
  const std::time_t seconds = to_unix_ms(time) / 1000;
  std::tm parts{};
  break_down(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

/// Removes and returns the start of `text` that consists of the given characters.
std::string_view take_while(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<Duration> unit_named(std::string_view name) {
  struct Unit {
    std::string_view name;
    Duration length;
  };
  constexpr auto units = std::to_array<Unit>(
      {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"min", 1min}, {"h", 1h}, {"d", 24h}});
  for (const Unit& unit : units) {
    if (unit.name == name) {
      return unit.length;
    }
  }
  return std::nullopt;
}

}  // namespace

Time now() {
  return current_clock().now() + clock_shift;
}

void shift_clock(Duration offset) {
  clock_shift = offset;
}

std::string format_utc(Time time, const char* pattern) {
  return format_time(time, pattern, gmtime_r);
}

std::string format_local(Time time, const char* pattern) {
  return format_time(time, pattern, localtime_r);
}

std::string format_rfc3339(Time time) {
  return format_utc(time, "%Y-%m-%dT%H:%M:%SZ");
}

std::optional<Time> parse_rfc3339(std::string_view text) {
  const std::string terminated(text);
  std::tm parts{};
  const char* const after_seconds = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (after_seconds == nullptr) {
    return std::nullopt;
  }
  std::string_view rest = after_seconds;
  std::optional<double> fraction = 0.0;
  if (rest.starts_with('.')) {
    fraction = parse_number(take_while(rest, ".0123456789"));
  }
  std::tm zone{};
  const char* const end = strptime(std::to_address(rest.begin()), "%z", &zone);
  if (!fraction || end == nullptr || *end != '\0') {
    return std::nullopt;
  }
  const std::int64_t seconds = timegm(&parts) - zone.tm_gmtoff;
  return from_unix_ms(seconds * 1000 + std::llround(*fraction * 1000));
}

std::string format_http_date(Time time) {
  return format_utc(time, http_date_pattern);
}

std::optional<Time> parse_http_date(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), http_date_pattern, &parts) == nullptr) {
    return std::nullopt;
  }
  return from_unix_ms(timegm(&parts) * 1000);
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double max_ms = 1e15;
  std::string normal = to_lower(trim(text));
  if (parse_number(normal)) {
    normal += 's';
  }
  std::string_view rest = normal;
  double total = 0;
  do {
    const std::optional<double> count = parse_number(take_while(rest, ".0123456789"));
    take_while(rest, " ");
    const std::optional<Duration> unit = unit_named(take_while(rest, "abcdefghijklmnopqrstuvwxyz"));
    take_while(rest, " ");
    if (!count || !unit) {
      return std::nullopt;
    }
    total += *count * static_cast<double>(unit->count());
  } while (!rest.empty());
  if (total >= max_ms) {
    return std::nullopt;
  }
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  if (duration >= 24h) {
    return fmt::format("{}d{:02}h", duration / 24h, duration % 24h / 1h);
  }
  if (duration >= 1h) {
    return fmt::format("{}h{:02}m", duration / 1h, duration % 1h / 1min);
  }
  if (duration >= 1min) {
    return fmt::format("{}m{:02}s", duration / 1min, duration % 1min / 1s);
  }
  return fmt::format("{}s", duration / 1s);
}

}  // namespace ml_task
