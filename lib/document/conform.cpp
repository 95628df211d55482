#include "document/conform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "document/look_alikes.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

std::optional<std::string> normal_number(std::optional<double> value, const Key& key) {
  constexpr double largest = 1e12;
  if (!value || *value < key.minimum.value_or(-largest) || *value > key.maximum.value_or(largest) ||
      (key.type == ValueType::Integer && *value != std::floor(*value))) {
    return std::nullopt;
  }
  return fmt::format("{}", *value);
}

/// The spelling that Node's accessors read, or nothing if the text is no value of this key.
std::optional<std::string> normal_spelling(std::string_view text, const Key& key) {
  const auto keep_if = [&](bool valid) {
    return valid ? std::optional(std::string(text)) : std::nullopt;
  };
  switch (key.type) {
    case ValueType::Text:
      return keep_if(text.find('\0') == std::string_view::npos && !find_invalid_utf8(text));
    case ValueType::Integer:
    case ValueType::Number:
      return normal_number(parse_number(text), key);
    case ValueType::Gibibytes:
      return normal_number(parse_gibibytes(text), key);
    case ValueType::Boolean:
      return keep_if(parse_boolean(text).has_value());
    case ValueType::TimeSpan:
      return keep_if(parse_duration(text).has_value());
    case ValueType::Choice:
      for (const std::string& choice : key.choices) {
        if (equal_ignoring_case(choice, text)) {
          return choice;
        }
      }
      break;
    case ValueType::Mapping:
      break;
  }
  return std::nullopt;
}

std::string scalar_help(const Node& node, const Key& key) {
  if (key.type == ValueType::Text) {
    return node.kind == Node::Kind::Scalar ? "remove its NUL characters, and write it in UTF-8"
                                           : "if that is the text, put it in quotes";
  }

  const std::optional<std::string> choice = closest_match(node.text, key.choices);
  return choice ? fmt::format("the closest is `{}`", *choice) : "";
}

bool is_other_name(const std::string& written, const Key& key) {
  return std::ranges::any_of(
      key.other_names, [&](const std::string& name) { return equal_ignoring_case(name, written); });
}

bool is_slip(const std::string& written, const Key& key) {
  return !is_other_name(written, key) && std::abs(std::ssize(written) - std::ssize(key.name)) <= 2;
}

class Conformer {
 public:
  Conformer(Diagnostics& diagnostics, UnknownKeys unknown_keys)
      : diagnostics_(diagnostics), unknown_keys_(unknown_keys) {}

  /// `where` names the mapping in messages.
  void mapping(Node& node, const Key& key, const std::string& where) {
    if (node.kind != Node::Kind::Mapping && !node.is_empty()) {
      reject(node, "wrong-type", fmt::format("{} must be made of `Key: value` lines", where),
             "check the indentation, and that a plain colon and a space follow each key");
      return;
    }
    drop_duplicates(node, key);
    for (const Entry& entry : node.entries) {
      check_key(entry, node, key);
    }
    std::erase_if(node.entries,
                  [&](const Entry& entry) { return key.member(entry.key) == nullptr; });
    for (Entry& entry : node.entries) {
      const Key& member = *key.member(entry.key);
      entry.key = member.name;
      value(entry.value, member);
    }
    for (const Key& member : key.members) {
      require(node, member, where);
    }
  }

 private:
  void value(Node& node, const Key& key) {
    if (node.is_empty() || node.kind == Node::Kind::Rejected) {
      return;
    }
    if (key.is_named) {
      named(node, key);
    } else if (key.is_list) {
      list(node, key);
    } else {
      element(node, key, fmt::format("`{}`", key.name));
    }
  }

  void list(Node& node, const Key& key) {
    if (node.kind == Node::Kind::Scalar && key.type != ValueType::Mapping) {
      const Span span = node.span;
      node = Node::of_list({node});
      node.span = span;
    }
    if (node.kind != Node::Kind::List) {
      reject(node, "wrong-type", fmt::format("`{}` must be a list", key.name),
             "start each item with `- `");
    }
    if (std::optional<Diagnostic> comma = find_full_width_comma(node)) {
      reject(node, std::move(*comma));
    }
    for (Node& item : node.items) {
      element(item, key, fmt::format("this item of `{}`", key.name));
    }
  }

  void named(Node& node, const Key& key) {
    if (node.kind != Node::Kind::Mapping) {
      reject(node, "wrong-type", fmt::format("`{}` must be made of `name: value` lines", key.name));
    }
    drop_duplicates(node, Key{});
    for (Entry& entry : node.entries) {
      Key each = key;
      each.name = entry.key;
      each.is_named = false;
      key.is_list ? value(entry.value, each)
                  : element(entry.value, key, fmt::format("`{}`", entry.key));
    }
  }

  void element(Node& node, const Key& key, const std::string& where) {
    if (key.type == ValueType::Mapping) {
      mapping(node, key, where);
      return;
    }
    if (node.is_empty() || node.kind == Node::Kind::Rejected) {
      return;
    }
    const bool is_text = key.type == ValueType::Text;
    if (std::optional<Diagnostic> oddity = find_look_alike(node, is_text)) {
      if (!key.is_prose) {
        reject(node, std::move(*oddity));
        return;
      }
      oddity->severity = Severity::Warning;
      oddity->fix.clear();
      diagnostics_.add(std::move(*oddity));
    }
    const std::optional<std::string> normal =
        node.kind == Node::Kind::Scalar
            ? normal_spelling(is_text ? node.text : trim(node.text), key)
            : std::nullopt;
    if (normal) {
      node.text = *normal;
    } else {
      reject(node, "invalid-value", fmt::format("{} must be {}", where, describe_value(key)),
             scalar_help(node, key));
    }
  }

  void drop_duplicates(Node& node, const Key& key) {
    std::map<std::string, Span> seen;
    std::vector<Entry> written = std::exchange(node.entries, {});
    node.entries.reserve(written.size());
    for (Entry& entry : written) {
      const Key* const member = key.member(entry.key);
      const auto [first, is_new] =
          seen.emplace(member == nullptr ? entry.key : member->name, entry.key_span);
      if (is_new) {
        node.entries.push_back(std::move(entry));
        continue;
      }
      const bool has_advice = member != nullptr && !member->duplicate_help.empty();
      diagnostics_.add(
          {.code = "duplicate-key",
           .message = fmt::format("`{}` is given twice, on lines {} and {}", first->first,
                                  first->second.position().line, entry.key_span.position().line),
           .span = entry.key_span,
           .help = has_advice ? member->duplicate_help : "keep one, and remove the other",
           .labels = {{first->second, "first given here"}}});
    }
  }

  void check_key(const Entry& entry, const Node& mapping, const Key& key) {
    const Key* const member = key.member(entry.key);
    if (member != nullptr && member->name != entry.key) {
      diagnostics_.add(
          {.severity = Severity::Warning,
           .code = "key-case",
           .message = fmt::format("`{}` is read as `{}`", entry.key, member->name),
           .span = entry.key_span,
           .help = fmt::format("write `{}`; other tools mind the letter case", member->name),
           .fix = {{entry.key_span, member->name}}});
    }
    // A key that starts with `x-` or a dot is there to hold an anchor.
    if (member == nullptr && !entry.key.starts_with("x-") && !entry.key.starts_with('.')) {
      const bool is_refused = unknown_keys_ == UnknownKeys::Refuse;
      diagnostics_.add({.severity = is_refused ? Severity::Error : Severity::Warning,
                        .code = "unknown-key",
                        .message = fmt::format("unknown key `{}`{}", key_for_message(entry),
                                               is_refused ? "" : " is ignored"),
                        .span = entry.key_span,
                        .help = unknown_key_help(entry.key, key),
                        .fix = renaming(entry, mapping, key)});
    }
  }

  /// Only for a slip of the hand, or another name for a required key, where the right key is absent
  /// and takes the value.
  static std::vector<Edit> renaming(const Entry& entry, const Node& mapping, const Key& key) {
    constexpr std::size_t max_keys = 200;  // a mapping that large is no file of ours
    const std::optional<std::string> name =
        mapping.entries.size() > max_keys ? std::nullopt : key.suggest_member(entry.key);
    const Key* const meant = name ? key.member(*name) : nullptr;
    if (meant == nullptr || contains(entry.key, ":") ||
        !(is_slip(entry.key, *meant) || (meant->required && is_other_name(entry.key, *meant))) ||
        std::ranges::any_of(mapping.entries,
                            [&](const Entry& other) { return key.member(other.key) == meant; })) {
      return {};
    }
    Diagnostics problems;
    Node value = entry.value;
    Conformer(problems, UnknownKeys::Warn).value(value, *meant);
    return problems.has_errors() ? std::vector<Edit>() : std::vector<Edit>{{entry.key_span, *name}};
  }

  /// `{Value:secret}` is one key, for want of a space, so a key is quoted only up to a colon.
  static std::string key_for_message(const Entry& entry) {
    const std::size_t colon = entry.key.find(':');
    return fit_width(entry.key.substr(0, colon), 60) + (colon == std::string::npos ? "" : ":…");
  }

  static std::string unknown_key_help(const std::string& unknown, const Key& key) {
    for (const Key& member : key.members) {
      if (member.member(unknown) != nullptr && member.required) {
        return fmt::format("it belongs under `{}`; check the indentation", member.name);
      }
    }
    const std::optional<std::string> suggestion = key.suggest_member(unknown);
    return suggestion ? fmt::format("the closest known key is `{}`", *suggestion)
                      : "remove it, or check its indentation";
  }

  void require(const Node& node, const Key& member, const std::string& where) {
    const Entry* const entry = node.find(member.name);
    if (!member.required || (entry != nullptr && (entry->value.kind == Node::Kind::Rejected ||
                                                  !entry->value.is_empty()))) {
      return;
    }
    const Span& start = node.entries.empty() ? node.span : node.entries.front().key_span;
    diagnostics_.add({.code = "missing-key",
                      .message = entry == nullptr
                                     ? fmt::format("{} has no `{}`", where, member.name)
                                     : fmt::format("`{}` must not be empty", member.name),
                      .span = entry == nullptr ? start : entry->value.span,
                      .help = fmt::format("set `{}`. {}", member.name, member.help)});
  }

  void reject(Node& node, std::string code, std::string message, std::string help = {}) {
    reject(node, {.code = std::move(code),
                  .message = std::move(message),
                  .span = node.span,
                  .help = std::move(help)});
  }

  void reject(Node& node, Diagnostic diagnostic) {
    diagnostics_.add(std::move(diagnostic));
    node = {.kind = Node::Kind::Rejected, .span = node.span};
  }

  Diagnostics& diagnostics_;
  UnknownKeys unknown_keys_;
};

}  // namespace

void conform(Node& document, const Key& table, Diagnostics& diagnostics, UnknownKeys unknown_keys) {
  Conformer(diagnostics, unknown_keys).mapping(document, table, "the " + table.name);
}

}  // namespace ml_task
