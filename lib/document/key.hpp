#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

// Key tables, which say what keys a kind of file has and what values they take.

namespace ml_task {

enum class ValueType {
  Text,
  Integer,
  Number,
  Boolean,
  TimeSpan,   ///< seconds, or with units: `36h`
  Gibibytes,  ///< GiB, or with a unit: `512Mi`
  Choice,
  Mapping,
};

/// One key of a kind of file. A tree of these is that file's key table, from which the checks of
/// the reader, the JSON Schema and the reference page all come.
struct Key {
  std::string name;
  ValueType type = ValueType::Text;
  std::string help;
  bool required = false;
  bool is_list = false;  ///< the value is a list of `type`
  /// The value is a mapping from names that the user chooses to `type`, or to lists of it.
  bool is_named = false;
  std::optional<double> minimum;
  std::optional<double> maximum;
  Strings choices;
  std::vector<Key> members;
  /// Names that people write by mistake. They are not accepted, but the message suggests this key.
  Strings other_names;
  /// The value is free text, so curly quotes and odd spaces in it draw only a warning.
  bool is_free_text = false;
  std::string duplicate_help;  ///< replaces the usual advice when the key is given twice

  /// Returns the member with this name in any letter case, or null.
  [[nodiscard]] const Key* member(std::string_view member_name) const;
  /// Returns the name of the member that an unknown key was probably meant to be.
  [[nodiscard]] std::optional<std::string> suggest_member(std::string_view unknown) const;
};

/// Returns the table as a JSON Schema, for editors.
std::string to_json_schema(const Key& root);
/// Returns the table in Markdown, with a row for each key.
std::string to_markdown(const Key& root);
/// Returns what one value of the key looks like, such as "a whole number from 1 to 9".
std::string describe_value(const Key& key);

}  // namespace ml_task
