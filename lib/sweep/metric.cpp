#include "sweep/metric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>

#include "util/error.hpp"
#include "util/text.hpp"

namespace ml_task::sweep {
namespace {

constexpr std::size_t kept_for_each_doubling = 16;
/// std::regex recurses for each character, so a pattern sees only the end of a longer line.
constexpr std::size_t longest_matched = 2000;

bool is_word_letter(char letter) {
  return is_identifier(std::string{'_', letter});
}

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::optional<double> leading_number(std::string_view text) {
  skip(text, " \t\"'[+");
  if (text.starts_with("tensor(") || text.starts_with("np.float")) {
    text.remove_prefix(text.find('(') + 1);
  }
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  // `info` is no infinity.
  const bool is_part_of_word =
      !std::isfinite(value) && end < text.data() + text.size() && is_word_letter(*end);
  return failure == std::errc() && !is_part_of_word ? std::optional(value) : std::nullopt;
}

std::optional<double> value_after_name(std::string_view line, const std::string& name) {
  std::optional<double> found;
  for (std::size_t at = line.find(name); at != std::string::npos; at = line.find(name, at + 1)) {
    // `loss` is not `val_loss` or `train/loss`, but it may follow a colour's code.
    const std::size_t escape = line.substr(0, at).find_last_not_of("0123456789;[m");
    const bool starts_word =
        at == 0 || !(is_word_letter(line[at - 1]) || contains("/.-", line.substr(at - 1, 1))) ||
        (escape != std::string::npos && line[escape] == '\x1b');
    std::string_view rest = line.substr(at + name.size());
    skip(rest, " \t\"'");
    const std::size_t sign = rest.starts_with("：") ? std::string_view("：").size() : 1;
    if (starts_word && (sign > 1 || rest.starts_with('=') || rest.starts_with(':'))) {
      const std::optional<double> value = leading_number(rest.substr(sign));
      found = value ? value : found;
    }
  }
  return found;
}

std::regex compile(const std::string& pattern) {
  const char* const hint = R"(put the number in a group, as in `accuracy ([0-9.]+)`)";
  try {
    std::regex compiled(pattern);
    if (compiled.mark_count() > 0) {
      return compiled;
    }
  } catch (const std::regex_error&) {
    throw Error(ErrorKind::Invalid,
                fmt::format("`{}` is not a regular expression in ECMAScript's syntax", pattern),
                hint);
  }
  throw Error(ErrorKind::Invalid, fmt::format("the pattern `{}` has no group", pattern), hint);
}

bool is_finite(std::optional<double> value) {
  return value && std::isfinite(*value);
}

}  // namespace

bool Metric::is_better(std::optional<double> one, std::optional<double> other) const {
  return is_finite(one) && (!is_finite(other) || (is_maximised ? *one > *other : *one < *other));
}

MetricReader make_metric_reader(const Metric& metric) {
  if (metric.pattern.empty()) {
    return [name = metric.name](std::string_view line) { return value_after_name(line, name); };
  }
  return [pattern = compile(metric.pattern)](std::string_view line) {
    line.remove_prefix(line.size() - std::min(line.size(), longest_matched));
    std::optional<double> found;
    for (std::cregex_iterator match(line.data(), line.data() + line.size(), pattern);
         match != std::cregex_iterator(); ++match) {
      const std::optional<double> value = leading_number(match->str(1));
      found = value ? value : found;
    }
    return found;
  };
}

void Curve::add(double value) {
  if (++steps == step_of(kept.size())) {
    kept.push_back(value);
  }
  last = value;
  if (std::isfinite(value)) {
    lowest = std::min(value, lowest.value_or(value));
    highest = std::max(value, highest.value_or(value));
  }
}

std::optional<double> Curve::score(const Metric& metric) const {
  const std::optional<double> best = metric.is_maximised ? highest : lowest;
  return metric.takes_best && best ? best : last;
}

std::optional<double> Curve::at(std::int64_t step) const {
  std::optional<double> value;
  for (std::size_t i = 0; step <= steps && i < kept.size() && step_of(i) <= step; ++i) {
    value = kept[i];
  }
  return value;
}

std::int64_t Curve::step_of(std::size_t kept_index) {
  constexpr std::size_t most_doublings = 50;
  const std::size_t place = kept_index + 1;
  const std::size_t doublings = place / kept_for_each_doubling;
  return static_cast<std::int64_t>(doublings == 0
                                       ? place
                                       : (kept_for_each_doubling + place % kept_for_each_doubling)
                                             << std::min(doublings - 1, most_doublings));
}

std::string metric_text(std::optional<double> value) {
  if (!value) {
    return "-";
  }
  return std::isnan(*value) ? "NaN" : fmt::format("{:.6g}", *value);
}

}  // namespace ml_task::sweep
