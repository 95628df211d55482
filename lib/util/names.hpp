#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "util/text.hpp"

// Converts between an enum's values and their names.

namespace ml_task {

/// One name of an enum's value. If a table has several for one value, the first is written, and all
/// are accepted when reading.
template <typename Enum>
struct Named {
  Enum value;
  std::string_view name;
};

template <typename Enum, std::size_t Size>
using Names = std::array<Named<Enum>, Size>;

/// Returns an empty string if the table has no such value.
template <typename Enum, std::size_t Size>
std::string name_of(const Names<Enum, Size>& names, Enum value) {
  for (const Named<Enum>& entry : names) {
    if (entry.value == value) {
      return std::string(entry.name);
    }
  }
  return {};
}

/// Ignores letter case.
template <typename Enum, std::size_t Size>
std::optional<Enum> value_named(const Names<Enum, Size>& names, std::string_view name) {
  for (const Named<Enum>& entry : names) {
    if (equal_ignoring_case(entry.name, name)) {
      return entry.value;
    }
  }
  return std::nullopt;
}

template <typename Enum, std::size_t Size>
Strings all_names(const Names<Enum, Size>& names) {
  Strings result;
  for (const Named<Enum>& entry : names) {
    result.emplace_back(entry.name);
  }
  return result;
}

}  // namespace ml_task
