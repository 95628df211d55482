#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// The regular expression of `--metric-pattern`, matched by PCRE2 so that no line can hang a sweep.

struct pcre2_real_code_8;

namespace ml_task::sweep {

class MetricPattern {
 public:
  /// The work that one line of a log may take.
  static constexpr std::int64_t max_steps = 20'000'000;

  /// Takes ECMAScript's syntax. Throws Error if the pattern is wrong or has no group.
  explicit MetricPattern(const std::string& pattern);

  /// Returns the first group of each match, and takes the work from `steps_left`. If that is then 0
  /// or less, the search was cut short.
  [[nodiscard]] std::vector<std::string_view> first_groups(std::string_view text,
                                                           std::int64_t& steps_left) const;

 private:
  std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
};

}  // namespace ml_task::sweep
