// Writes a key table as a JSON Schema and as Markdown.

#include <fmt/core.h>

#include "document/key.hpp"
#include "util/json.hpp"

namespace ml_task {
namespace {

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

/// The value may also be a string that matches `pattern`, because the reader accepts quotes.
Json scalar_schema(const Key& key, const char* type, const char* pattern) {
  Json schema = {{"type", Json::array({type, "string"})}, {"pattern", pattern}};
  if (key.minimum) {
    schema["minimum"] = json_number(*key.minimum);
  }
  if (key.maximum) {
    schema["maximum"] = json_number(*key.maximum);
  }
  return schema;
}

Json value_schema(const Key& key) {
  switch (key.type) {
    case ValueType::Text:
      return {{"type", Json::array({"string", "number", "boolean"})}};
    case ValueType::Integer:
      return scalar_schema(key, "integer", "^(-?[0-9]+)?$");
    case ValueType::Number:
      return scalar_schema(key, "number", "^[0-9.]*$");
    case ValueType::Boolean:
      return scalar_schema(key, "boolean", "^([Tt]rue|[Ff]alse|yes|no|on|off)?$");
    case ValueType::TimeSpan:
      return scalar_schema(key, "number", "^([0-9]+|([0-9.]+ ?(ms|s|m|min|h|d) ?)*)$");
    case ValueType::Gibibytes:
      return scalar_schema(key, "number", "^[0-9.]+ ?([MGT]i?B?)?$");
    case ValueType::Choice:
      return {{"enum", key.choices}};
    case ValueType::Mapping:
      break;
  }
  return mapping_schema(key);
}

void allow_null(Json& schema) {
  if (schema.contains("enum")) {
    schema["enum"].push_back(Json());
    return;
  }
  Json& types = schema["type"];
  if (!types.is_array()) {
    types = Json::array({types});
  }
  types.push_back("null");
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
    allow_null(schema);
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

}  // namespace ml_task
