#include "document/key.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/json.hpp"

namespace ml_task {
namespace {

std::string describe_range(const Key& key) {
  if (key.minimum && key.maximum) {
    return fmt::format(" from {} to {}", format_number(*key.minimum), format_number(*key.maximum));
  }
  return key.minimum ? fmt::format(" of at least {}", format_number(*key.minimum)) : "";
}

Json key_schema(const Key& key);

Json mapping_schema(const Key& key) {
  Json schema = {{"type", "object"}, {"additionalProperties", false}};
  for (const Key& member : key.members) {
    schema["properties"][member.name] = key_schema(member);
    if (member.required) {
      schema["required"].push_back(member.name);
    }
  }
  return schema;
}

Json value_schema(const Key& key) {
  const auto scalar = [&](const char* type, const char* quoted_form) {
    Json schema = {{"type", Json::array({type, "string"})}, {"pattern", quoted_form}};
    if (key.minimum) {
      schema["minimum"] = json_number(*key.minimum);
    }
    if (key.maximum) {
      schema["maximum"] = json_number(*key.maximum);
    }
    return schema;
  };
  switch (key.type) {
    case ValueType::Text:
      return {{"type", Json::array({"string", "number", "boolean"})}};
    case ValueType::Integer:
      return scalar("integer", "^(-?[0-9]+)?$");
    case ValueType::Number:
      return scalar("number", "^[0-9.]*$");
    case ValueType::Boolean:
      return scalar("boolean", "^([Tt]rue|[Ff]alse|yes|no|on|off)?$");
    case ValueType::TimeSpan:
      return scalar("number", "^([0-9]+|([0-9.]+ ?(ms|s|m|min|h|d) ?)*)$");
    case ValueType::Gibibytes:
      return scalar("number", "^[0-9.]+ ?([MGT]i?B?)?$");
    case ValueType::Choice:
      return {{"enum", key.choices}};
    case ValueType::Mapping:
      break;
  }
  return mapping_schema(key);
}

Json key_schema(const Key& key) {
  Json schema = value_schema(key);
  if (key.is_list) {
    schema = {{"type", "array"}, {"items", schema}};
  }
  if (key.is_named) {
    schema = {{"type", "object"}, {"additionalProperties", schema}};
  }
  if (!key.required) {
    const bool is_choice = schema.contains("enum");
    Json& allowed = schema[is_choice ? "enum" : "type"];
    allowed = allowed.is_array() ? allowed : Json::array({allowed});
    allowed.push_back(is_choice ? Json() : Json("null"));
  }
  schema["description"] = key.help;
  return schema;
}

void append_rows(const Key& parent, const std::string& prefix, std::string& table) {
  for (const Key& key : parent.members) {
    const std::string path =
        prefix + key.name + (key.is_named ? ".NAME" : "") + (key.is_list ? "[]" : "");
    table += fmt::format("| `{}` | {} | {}{} |\n", path, describe_value(key),
                         key.required ? "**Required.** " : "", key.help);
    append_rows(key, path + ".", table);
  }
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

std::string to_json_schema(const Key& root) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", root.help}};
  schema.update(mapping_schema(root));
  return to_indented_json(schema) + "\n";
}

std::string to_markdown(const Key& root) {
  std::string table = "| Key | Value | Meaning |\n|---|---|---|\n";
  append_rows(root, "", table);
  return table;
}

std::string describe_value(const Key& key) {
  switch (key.type) {
    case ValueType::Text:
      return "text";
    case ValueType::Integer:
      return key.minimum && key.minimum == key.maximum ? format_number(*key.minimum)
                                                       : "a whole number" + describe_range(key);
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
