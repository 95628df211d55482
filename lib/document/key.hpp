#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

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
  bool is_named =
      false;  ///< the value maps names of the user's choosing to `type`, or to lists of it
  std::optional<double> minimum;
  std::optional<double> maximum;
  Strings choices;
  std::vector<Key> members;
  Strings other_names;         ///< what people write instead; suggests this key
  bool is_prose = false;       ///< any text is plausible, so oddities in it are no errors
  std::string duplicate_help;  ///< replaces the usual advice when the key is given twice

  /// Ignores letter case.
  [[nodiscard]] const Key* member(std::string_view member_name) const;
  /// The member that an unknown key was probably meant to be.
  [[nodiscard]] std::optional<std::string> suggest_member(std::string_view unknown) const;
};

/// The table as a JSON Schema, for editors.
std::string to_json_schema(const Key& root);
/// The table in Markdown, one row a key.
std::string to_markdown(const Key& root);
/// What one value of the key looks like: "a whole number from 1 to 9".
std::string describe_value(const Key& key);

}  // namespace ml_task
