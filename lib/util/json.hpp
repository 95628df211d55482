#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/json_fwd.hpp"
#include "util/text.hpp"

// Parses, reads and prints JSON.

namespace ml_task {

/// Returns nothing if the text is not JSON, or is nested more than 64 levels deep.
std::optional<Json> parse_json(std::string_view text);
/// Both replace invalid UTF-8, and do not throw.
std::string to_compact_json(const Json& value);
std::string to_indented_json(const Json& value);
/// Returns an integer if the value is whole, so that it prints as `2` and not `2.0`.
Json json_number(double value);

/// Reads JSON that somebody else wrote. What is absent, null or of another type reads as empty,
/// so lookups chain without checks. The value must outlive the view.
class JsonView {
 public:
  JsonView() = default;
  explicit JsonView(const Json& value) : value_(&value) {}
  explicit JsonView(Json&&) = delete;

  JsonView operator[](std::string_view key) const;
  [[nodiscard]] bool is_set() const;
  /// Returns false if the value is absent, null, "", 0, false, or a collection of only those.
  [[nodiscard]] bool has_content() const;
  /// Returns a string as it is, and a number as its digits.
  [[nodiscard]] std::string text() const;
  /// Both also read a number written as a string.
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<JsonView> items() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] Strings keys() const;
  /// Returns the value itself, or null if it is absent.
  [[nodiscard]] const Json& json() const;

 private:
  const Json* value_ = nullptr;
};

}  // namespace ml_task
