#include "document/edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/parse.hpp"
#include "util/error.hpp"
#include "util/json.hpp"

namespace ml_task {
namespace {

std::string key_text(const std::string& key) {
  return is_identifier(replace_all(key, "-", "_")) ? key : to_compact_json(key);
}

/// `{b: {c: "value"}}` for the keys from `first` on.
std::string flow_text(const Strings& keys, std::size_t first, const std::string& value) {
  return first == keys.size()
             ? to_compact_json(value)
             : fmt::format("{{{}: {}}}", key_text(keys[first]), flow_text(keys, first + 1, value));
}

std::string block_text(const Strings& keys, std::size_t first, const std::string& value,
                       std::string indent) {
  std::string text;
  for (std::size_t i = first; i < keys.size(); ++i, indent += "  ") {
    text += fmt::format("{}{}:{}\n", indent, key_text(keys[i]),
                        i + 1 == keys.size() ? ' ' + to_compact_json(value) : "");
  }
  return text;
}

const Entry* find_key(const Node& mapping, const std::string& key) {
  const auto found = std::ranges::find_if(
      mapping.entries, [&](const Entry& entry) { return equal_ignoring_case(entry.key, key); });
  const Entry* const exact = mapping.find(key);
  return exact != nullptr || found == mapping.entries.end() ? exact : &*found;
}

Edit edit_for(const SourcePtr& source, const Node& document, const Strings& keys,
              const std::string& value) {
  const std::string& text = source->text;
  const Node* node = &document;
  std::size_t depth = 0;
  for (const Entry* entry = nullptr;
       depth < keys.size() && (entry = find_key(*node, keys[depth])) != nullptr; ++depth) {
    node = &entry->value;
  }
  const std::size_t start = node->span.begin;
  const std::string line_end = contains(text, "\r\n") ? "\r\n" : "\n";
  if (node->kind == Node::Kind::Mapping && text[start] == '{') {
    return {{source, start + 1, start + 1},
            fmt::format("{}: {}{}", key_text(keys[depth]), flow_text(keys, depth + 1, value),
                        node->entries.empty() ? "" : ", ")};
  }
  if (depth == 0) {
    const std::string gap = text.empty() || text.ends_with('\n') ? "" : "\n";
    return {{source, text.size(), text.size()},
            replace_all(gap + block_text(keys, 0, value, ""), "\n", line_end)};
  }
  if (node->kind == Node::Kind::Mapping) {
    const Span& first_key = node->entries.front().key_span;
    const std::size_t line = first_key.line().begin;
    return {{source, line, line},
            replace_all(block_text(keys, depth, value, text.substr(line, first_key.begin - line)),
                        "\n", line_end)};
  }
  if (node->kind == Node::Kind::Null) {  // whose span is its key's
    const std::size_t after_colon = text.find(':', node->span.end) + 1;
    return {{source, after_colon, after_colon}, ' ' + flow_text(keys, depth, value)};
  }
  return {node->span, flow_text(keys, depth, value)};
}

}  // namespace

std::string apply_edits(const SourcePtr& source, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.span.begin; });
  std::string text;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    if (edit.span.source == source && edit.span.begin >= copied) {
      text.append(source->text, copied, edit.span.begin - copied).append(edit.replacement);
      copied = edit.span.end;
    }
  }
  return text.append(source->text, copied);
}

std::string with_value(const SourcePtr& source, const Node& document, const Strings& keys,
                       const std::string& value) {
  // A file that is indented with tabs was parsed from a copy with spaces, and its spans are that
  // copy's.
  const SourcePtr& parsed = document.span.source ? document.span.source : source;
  std::string text = apply_edits(parsed, {edit_for(parsed, document, keys, value)});

  Diagnostics ignored;
  const Node changed = parse_yaml(make_source(source->name, text), ignored).value_or(Node());
  const Node* node = &changed;
  for (const std::string& key : keys) {
    const Entry* const entry = find_key(*node, key);
    node = entry == nullptr ? node : &entry->value;
  }
  if (node->text != value) {
    throw Error(ErrorKind::Configuration,
                fmt::format("cannot change {} without upsetting its layout", source->name),
                fmt::format("set `{}` to `{}` there yourself", join(keys, "."), value));
  }
  return text;
}

}  // namespace ml_task
