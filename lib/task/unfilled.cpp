#include "task/unfilled.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/task_keys.hpp"
#include "task/template_text.hpp"
#include "util/text_search.hpp"

namespace ml_task {
namespace {

/// A path or a tag may really hold `$` or braces.
bool takes_any_character(const Key& key) {
  return key.name.ends_with("Path") || key.name == "Prefix" || key.name == "Tags";
}

/// Returns the name in the first `${name}`, `$name`, `{name}` or `{{ name }}`.
std::optional<std::string> variable_in(std::string_view text) {
  for (std::size_t at = text.find_first_of("${"); at != std::string_view::npos;
       at = text.find_first_of("${", at + 1)) {
    const std::size_t start =
        text.substr(at).starts_with("{{") ? text.find_first_not_of("{ ", at) : at + 1;
    const std::string_view name = name_at(text.substr(std::min(start, text.size())));
    if (!name.empty() && (text[at] == '$' || contains(text.substr(at), "}"))) {
      return std::string(name);
    }
  }
  return std::nullopt;
}

/// Returns whether the text has `opening`, and a `>` somewhere after it.
bool has_angle_brackets(std::string_view text, std::string_view opening) {
  return text.find('>', text.find(opening)) != std::string_view::npos;
}

/// Returns whether the text looks like a sample that tells the user what to write.
bool is_sample_text(std::string_view text) {
  const std::string lower = to_lower(text);
  // People type these two words in place of a value that they mean to fill in later.
  const bool is_filler_word = lower == "placeholder" || lower == "todo";
  return is_filler_word || has_angle_brackets(lower, "<") ||
         contains_any(lower, {"replace with", "replace your", "replace_with", "your-", "your_",
                              "替换为", "您的", "你的", "xxx", "***"});
}

/// A value as the user wrote it, and the template's variable in it.
struct WrittenValue {
  std::string text;
  /// The value is `{name}` without quotes, which YAML reads as a mapping.
  bool is_bare_braces = false;
  std::optional<std::string> variable;
  /// The variable is the whole value, and no shell would expand it.
  bool is_only_variable = false;
};

WrittenValue as_written(const Key& key, const Node& value) {
  WrittenValue written{.text = value.text};
  written.is_bare_braces = value.entries.size() == 1 && value.entries.front().value.is_empty() &&
                           value.span.text().starts_with('{');
  if (written.is_bare_braces) {
    written.text = '{' + value.entries.front().key + '}';
  }
  written.variable = variable_in(written.text);
  if (written.variable) {
    const std::string in_braces = '{' + *written.variable + '}';
    written.is_only_variable =
        written.text == in_braces || (written.text == '$' + in_braces && !is_command(key));
  }
  return written;
}

enum class Placeholder {
  None,
  Possible,    ///< The user may have meant the text.
  Variable,    ///< It is certainly a template's variable.
  SampleText,  ///< It is sample text, and cannot be a value of its key.
};

Placeholder possible_if(bool is_suspect) {
  return is_suspect ? Placeholder::Possible : Placeholder::None;
}

Placeholder classify_placeholder(const Key& key, const WrittenValue& value) {
  const std::string& text = value.text;
  if (key.name == "RegistryUsername" || key.name == "RegistryToken") {
    return possible_if(value.is_only_variable || text.starts_with("replace "));
  }
  if (!value.is_bare_braces) {
    if (key.name == "Entrypoint" && value.is_only_variable) {
      return Placeholder::Variable;
    }
    if (is_command(key)) {
      return possible_if(value.is_only_variable || has_angle_brackets(text, "/<"));
    }
    if (key.is_free_text) {
      return possible_if(value.is_only_variable);
    }
    if (value.variable && !contains(text, "${") && takes_any_character(key)) {
      return Placeholder::Possible;
    }
  }
  if (value.variable) {
    return Placeholder::Variable;
  }
  if (!is_sample_text(text)) {
    return Placeholder::None;
  }
  const bool is_relative_mount = key.name == "MountPath" && !text.starts_with('/');
  const bool may_be_valid = key.type == ValueType::Text && !is_relative_mount;
  return may_be_valid ? Placeholder::Possible : Placeholder::SampleText;
}

void reject_unfilled(const Key& key, Node& value, const std::string& what, std::string help,
                     Diagnostics& diagnostics) {
  diagnostics.add({.code = "unfilled-template",
                   .message = fmt::format(
                       "`{}` still holds {}, a placeholder that was not filled in", key.name, what),
                   .span = value.span,
                   .help = std::move(help)});
  value = {.kind = Node::Kind::Rejected, .span = value.span};
}

void check_unfilled(const Key& key, Node& value, Diagnostics& diagnostics) {
  const bool is_number = value.text.find_first_not_of("0123456789.") == std::string::npos;
  if (is_number && value.entries.empty()) {
    return;
  }
  const WrittenValue written = as_written(key, value);
  switch (classify_placeholder(key, written)) {
    case Placeholder::None:
      break;
    case Placeholder::Possible:
      diagnostics.add(
          {.severity = Severity::Warning,
           .code = "unfilled-template",
           .message = fmt::format("`{}` looks like a template's placeholder that was not filled in",
                                  key.name),
           .span = value.span,
           .help = "if it is one, write your own value"});
      break;
    case Placeholder::Variable:
      reject_unfilled(
          key, value, fmt::format("the template's variable `{}`", *written.variable),
          fmt::format("write the value in its place, or write `${{{0}}}` and add `--var {0}=VALUE`",
                      *written.variable),
          diagnostics);
      break;
    case Placeholder::SampleText:
      reject_unfilled(key, value, "sample text", "write your own value, or remove the key",
                      diagnostics);
      break;
  }
}

}  // namespace

void find_unfilled(Node& document, Diagnostics& diagnostics) {
  visit_values(task_keys(), document,
               [&](const Key& key, Node& value) { check_unfilled(key, value, diagnostics); });
}

}  // namespace ml_task
