#include "sbatch/values.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ml_task::sbatch {
namespace {

constexpr double binary_step = 1024;

std::optional<double> seconds_in(std::string_view text) {
  constexpr double longest = 1e11;
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string::npos;
  const Strings fields = split(text.substr(has_days ? dash + 1 : 0), ':');
  std::optional<double> total = has_days ? parse_number(text.substr(0, dash)) : 0;
  total = total ? std::optional(*total * 86'400) : total;
  double unit = has_days || fields.size() == 3 ? 3600 : 60;
  for (const std::string& field : fields) {
    const std::optional<double> amount = parse_number(field);
    total = total && amount >= 0 ? std::optional(*total + *amount * unit) : std::nullopt;
    unit /= 60;
  }
  return fields.size() <= 3 && total < longest ? total : std::nullopt;
}

}  // namespace

std::optional<Seconds> parse_time_limit(std::string_view text) {
  if (text == "-1" || equal_ignoring_case(text, "infinite") ||
      equal_ignoring_case(text, "unlimited")) {
    return Seconds();
  }
  const std::optional<double> seconds =
      text.find_first_not_of("0123456789:-") == std::string::npos ? seconds_in(text) : std::nullopt;
  return seconds ? std::optional<Seconds>(
                       std::chrono::ceil<std::chrono::minutes>(Seconds(std::llround(*seconds))))
                 : std::nullopt;
}

std::string format_time_limit(Seconds limit) {
  const std::int64_t minutes = std::chrono::ceil<std::chrono::minutes>(limit).count();
  const std::int64_t days = minutes / 1440;
  return fmt::format("{}{:02}:{:02}:00", days > 0 ? fmt::format("{}-", days) : "",
                     minutes / 60 % 24, minutes % 60);
}

std::optional<double> parse_cpu_time(std::string_view text) {
  return seconds_in(text);
}

std::optional<double> parse_memory(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<double> amount = parse_number(text.substr(0, digits));
  const std::string unit = digits == text.size() ? "M" : to_upper(text.substr(digits));
  const std::size_t power = std::string_view("KMGT").find(unit.front());
  if (!amount || power == std::string::npos || (unit.size() > 1 && unit.substr(1) != "B")) {
    return std::nullopt;
  }
  return *amount * std::pow(binary_step, static_cast<double>(power) - 2);
}

std::string format_memory(double gibibytes) {
  return gibibytes == std::floor(gibibytes)
             ? fmt::format("{:.0f}G", gibibytes)
             : fmt::format("{:.0f}M", std::ceil(gibibytes * binary_step));
}

std::map<std::string, std::int64_t> parse_gres(std::string_view text) {
  std::string plain;
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : 0;
    plain.append(depth == 0 ? 1 : 0, letter);
    depth -= letter == ')' && depth > 0 ? 1 : 0;
  }
  std::map<std::string, std::int64_t> counts;
  for (const std::string& item : split(plain, ',')) {
    Strings parts = split(trim(item), ':');
    const std::optional<std::int64_t> count =
        parts.size() > 1 ? parse_integer(parts.back()) : std::nullopt;
    parts.resize(parts.size() - (count ? 1 : 0));
    std::erase(parts, "");
    if (!parts.empty() && count.value_or(1) > 0 && parts.front() != "N/A") {
      counts[join(parts, ":")] += std::min<std::int64_t>(count.value_or(1), 1'000'000);
    }
  }
  return counts;
}

}  // namespace ml_task::sbatch
