#include "cli/options/time_option.hpp"

#include <fmt/core.h>

#include <ctime>

namespace ml_task::cli {

std::optional<Time> read_time_option(const Arguments& arguments, const std::string& option) {
  const std::string text(trim(arguments.text(option).value_or("")));
  if (text.empty()) {
    return std::nullopt;
  }
  if (const std::optional<Time> time = parse_rfc3339(text)) {
    return time;
  }
  for (const char* const pattern :
       {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    std::tm parts{.tm_isdst = -1};
    if (const char* const end = strptime(text.c_str(), pattern, &parts);
        end != nullptr && *end == '\0') {
      return from_unix_ms(std::mktime(&parts) * 1000);
    }
  }
  // A bare number could be seconds ago or a Unix time.
  if (const std::optional<Duration> ago = parse_duration(text); ago && !parse_number(text)) {
    return now() - *ago;
  }
  throw arguments.usage_error(fmt::format(
      "`{}` takes a time such as `2026-07-09 10:00:00`, or `2h` for two hours ago, not `{}`",
      with_dashes(option), text));
}

}  // namespace ml_task::cli
