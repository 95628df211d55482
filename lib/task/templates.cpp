#include "task/templates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "task/command_values.hpp"
#include "task/task_keys.hpp"

namespace ml_task {
namespace {

constexpr std::string_view name_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

using Visitor = std::function<void(const Key& key, Node& value)>;

/// Visits the values of known keys that are not meant to be mappings; a list's, one by one.
void visit_values(const Key& key, Node& node, const Visitor& visit) {
  if (node.kind == Node::Kind::List) {
    for (Node& item : node.items) {
      visit_values(key, item, visit);
    }
  } else if (key.type != ValueType::Mapping) {
    visit(key, node);
  } else {
    for (Entry& entry : node.entries) {
      if (const Key* const member = key.member(entry.key)) {
        visit_values(*member, entry.value, visit);
      }
    }
  }
}

bool is_command(const Key& key) {
  return key.name == "Entrypoint" || key.name == "Args";
}

bool takes_any_character(const Key& key) {
  return key.name.ends_with("Path") || key.name == "Prefix" || key.name == "Tags";
}

std::string_view name_at(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_not_of(name_letters));
  return is_identifier(name) ? name : "";
}

/// Returns the offset past the `}` that closes the `${` at `begin`. A default may hold other
/// braces.
std::optional<std::size_t> end_of_variable(std::string_view text, std::size_t begin) {
  int unclosed = 0;
  for (std::size_t at = begin; at < text.size(); ++at) {
    if (text.substr(at).starts_with("${")) {
      ++unclosed;
    } else if (text[at] == '}' && --unclosed == 0) {
      return at + 1;
    }
  }
  return std::nullopt;
}

std::vector<Slot> find_slots(std::string_view text, const Key& key, const Variables& values) {
  std::vector<Slot> slots;
  for (std::size_t at = text.find("${"); at != std::string_view::npos;
       at = text.find("${", at + 1)) {
    const std::string_view name = name_at(text.substr(at + 2));
    const std::string_view tail = text.substr(at + 2 + name.size());
    const auto value = values.find(std::string(name));
    const bool is_escaped = is_command(key) && at > 0 && text[at - 1] == '\\';
    if (value == values.end() || is_escaped || !(tail.starts_with('}') || tail.starts_with(":-"))) {
      continue;
    }
    const std::optional<std::size_t> end = end_of_variable(text, at);
    if (!end) {
      break;
    }
    slots.push_back({at, *end, value->first, value->second});
    at = *end - 1;
  }
  return slots;
}

std::string filled_plainly(std::string_view text, const std::vector<Slot>& slots) {
  std::string result;
  std::size_t copied = 0;
  for (const Slot& slot : slots) {
    result.append(text, copied, slot.begin - copied).append(slot.value);
    copied = slot.end;
  }
  return result.append(text, copied);
}

class Filler {
 public:
  Filler(const Overrides& overrides, Diagnostics& diagnostics)
      : values_(overrides.trial_values),
        trial_values_(overrides.trial_values),
        diagnostics_(diagnostics) {
    values_.insert(overrides.template_values.begin(), overrides.template_values.end());
  }

  std::set<std::string> fill(Node& document) && {
    // `Args` comes last, because it goes on within whatever `Entrypoint` leaves open.
    for (const bool fills_args : {false, true}) {
      visit_values(task_keys(), document, [&](const Key& key, Node& value) {
        if ((key.name == "Args") == fills_args) {
          fill_value(key, value);
        }
        if (key.name == "Entrypoint") {
          before_args_ = value.text.substr(0, value.text.find_last_not_of('\n') + 1) + ' ';
        }
      });
    }
    return std::move(used_);
  }

 private:
  void fill_value(const Key& key, Node& value) {
    const std::vector<Slot> slots = find_slots(value.text, key, values_);
    if (slots.empty()) {
      return;
    }
    for (const Slot& slot : slots) {
      used_.emplace(slot.name);
    }
    const bool is_args = key.name == "Args";
    const Slot& first = slots.front();
    const bool is_whole = trim(value.text).size() == first.end - first.begin &&
                          !(is_args && trial_values_.contains(std::string(first.name)));
    if (!is_command(key) || is_whole) {
      value.text = filled_plainly(value.text, slots);
      return;
    }
    FilledCommand command = fill_command(is_args ? before_args_ : "", value.text, slots);
    if (!command.refusal) {
      value.text = std::move(command.text);
      return;
    }
    diagnostics_.add({.code = "unsafe-value",
                      .message = command.refusal->message,
                      .span = value.span,
                      .help = command.refusal->help});
    value = {.kind = Node::Kind::Rejected, .span = value.span};
  }

  Variables values_;
  const Variables& trial_values_;
  Diagnostics& diagnostics_;
  std::string before_args_;
  std::set<std::string> used_;
};

/// The name in the first `${name}`, `$name`, `{name}` or `{{ name }}`.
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

/// Whether a value in a user's file is a stand-in that was never filled in.
bool is_sample_text(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::array marks{"replace with"sv, "replace your"sv, "replace_with"sv, "your-"sv,
                             "your_"sv,        "替换为"sv,       "您的"sv,         "你的"sv,
                             "xxx"sv,          "***"sv};
  const std::string lower = to_lower(text);
  const std::size_t bracket = lower.find('<');
  return lower.find('>', bracket) != std::string::npos || lower == "placeholder"sv ||
         lower == "todo"sv || std::ranges::any_of(marks, [&](std::string_view mark) {
           return lower.find(mark) != std::string::npos;
         });
}

class UnfilledFinder {
 public:
  explicit UnfilledFinder(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void check(const Key& key, Node& value) {
    if (value.entries.empty() && value.text.find_first_not_of("0123456789.") == std::string::npos) {
      return;
    }
    // Without quotes, `{name}` is a mapping.
    const bool is_braces = value.entries.size() == 1 && value.entries.front().value.is_empty() &&
                           value.span.text().starts_with('{');
    const std::string text = is_braces ? '{' + value.entries.front().key + '}' : value.text;
    const std::optional<std::string> variable = variable_in(text);
    const bool is_only_variable =
        variable &&
        (text == '{' + *variable + '}' || (!is_command(key) && text == "${" + *variable + '}'));
    if (key.name == "RegistryUsername" || key.name == "RegistryToken") {
      warn_if(is_only_variable || text.starts_with("replace "), key, value);
    } else if (is_command(key) && !is_braces && !(is_only_variable && key.name == "Entrypoint")) {
      warn_if(
          is_only_variable || (contains(text, "/<") && contains(text.substr(text.find("/<")), ">")),
          key, value);
    } else if (key.is_prose && !is_braces) {
      warn_if(is_only_variable, key, value);
    } else if (variable && !is_braces && !contains(text, "${") && takes_any_character(key)) {
      warn_if(true, key, value);
    } else if (variable) {
      reject(
          key, value, fmt::format("the template's variable `{}`", *variable),
          fmt::format("write the value in its place, or write `${{{0}}}` and add `--var {0}=VALUE`",
                      *variable));
    } else if (is_sample_text(text) && (key.type != ValueType::Text ||
                                        (key.name == "MountPath" && !text.starts_with('/')))) {
      reject(key, value, "sample text", "write your own value, or remove the key");
    } else {
      warn_if(is_sample_text(text), key, value);
    }
  }

 private:
  void warn_if(bool applies, const Key& key, const Node& value) {
    if (applies) {
      diagnostics_.add(
          {.severity = Severity::Warning,
           .code = "unfilled-template",
           .message = fmt::format("`{}` looks like a template's placeholder that was not filled in",
                                  key.name),
           .span = value.span,
           .help = "if it is one, write your own value"});
    }
  }

  void reject(const Key& key, Node& value, const std::string& what, std::string help) {
    diagnostics_.add(
        {.code = "unfilled-template",
         .message = fmt::format("`{}` still holds {}, a placeholder that was not filled in",
                                key.name, what),
         .span = value.span,
         .help = std::move(help)});
    value = {.kind = Node::Kind::Rejected, .span = value.span};
  }

  Diagnostics& diagnostics_;
};

}  // namespace

std::set<std::string> fill_variables(const Overrides& overrides, Node& document,
                                     Diagnostics& diagnostics) {
  if (overrides.trial_values.empty() && overrides.template_values.empty()) {
    return {};
  }
  std::set<std::string> used = Filler(overrides, diagnostics).fill(document);
  for (const auto& [name, value] : overrides.template_values) {
    if (!used.contains(name)) {
      diagnostics.add({.severity = Severity::Warning,
                       .code = "unused-variable",
                       .message = fmt::format(
                           "`--var {0}` has no effect, because the task has no `${{{0}}}`", name),
                       .help = "check the name; `--env` sets a variable in the container"});
    }
  }
  return used;
}

void find_unfilled(Node& document, Diagnostics& diagnostics) {
  UnfilledFinder finder(diagnostics);
  visit_values(task_keys(), document,
               [&](const Key& key, Node& value) { finder.check(key, value); });
}

}  // namespace ml_task
