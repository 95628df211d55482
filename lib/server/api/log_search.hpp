#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/scheduler/job_record.hpp"

namespace ml_task::server {

/// A query of the log service, in the part of its syntax that the server knows: words, "phrases",
/// `tag:value`, AND, OR, NOT and brackets. Text matches anywhere in a line, in any letter case.
class LogSearch {
 public:
  /// Throws ApiError if it is malformed.
  static LogSearch parse(std::string_view query);

  [[nodiscard]] bool matches(const LogRow& row) const;
  /// Returns the only jobs whose rows can match, or none if the query is not confined to some.
  [[nodiscard]] std::set<std::string> job_ids() const;
  [[nodiscard]] std::size_t count_conditions() const;

 private:
  class Parser;
  enum class Kind : std::uint8_t { Text, Job, Index, All, Any, Not };

  Kind kind_ = Kind::Text;
  std::string value_;
  std::vector<LogSearch> parts_;
};

}  // namespace ml_task::server
