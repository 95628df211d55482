#include "document/key.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {
namespace {

std::string describe_range(const Key& key) {
  if (key.minimum && key.maximum) {
    return fmt::format(" from {} to {}", format_number(*key.minimum), format_number(*key.maximum));
  }
  return key.minimum ? fmt::format(" of at least {}", format_number(*key.minimum)) : "";
}

}  // namespace

const Key* Key::member(std::string_view member_name) const {
  const auto found = std::ranges::find_if(
      members, [&](const Key& key) { return equal_ignoring_case(key.name, member_name); });
  return found == members.end() ? nullptr : &*found;
}

std::optional<std::string> Key::suggest_member(std::string_view unknown) const {
  Strings names;
  for (const Key& key : members) {
    for (const std::string& other : key.other_names) {
      if (equal_ignoring_case(other, unknown)) {
        return key.name;
      }
    }
    names.push_back(key.name);
  }
  return closest_match(unknown, names);
}

std::string describe_value(const Key& key) {
  switch (key.type) {
    case ValueType::Text:
      return "text";
    case ValueType::Integer:
      if (key.minimum && key.minimum == key.maximum) {
        return format_number(*key.minimum);
      }
      return "a whole number" + describe_range(key);
    case ValueType::Number:
      return "a number" + describe_range(key);
    case ValueType::Boolean:
      return "`true` or `false`";
    case ValueType::TimeSpan:
      return "seconds, or a duration such as `36h`";
    case ValueType::Gibibytes:
      return "a size in GiB above 0, such as `8` or `8Gi`";
    case ValueType::Choice:
      return list_choices(key.choices);
    case ValueType::Mapping:
      break;
  }
  return "a mapping";
}

}  // namespace ml_task
