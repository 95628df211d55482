#include "document/emit.hpp"

#include <fmt/core.h>

#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task {
namespace {

constexpr std::size_t indent_step = 4;

/// Returns whether some YAML readers refuse the character, drop it, or take it for a line end.
bool needs_escape(char32_t code) {
  const bool is_line_separator = code == 0x2028 || code == 0x2029;
  const bool is_byte_order_mark = code == 0xFEFF;
  const bool is_noncharacter = code == 0xFFFE || code == 0xFFFF;
  return is_control(code) || is_line_separator || is_byte_order_mark || is_noncharacter;
}

std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code == '"' || character.code == '\\') {
      result.append("\\").append(text.substr(0, 1));
    } else if (character.code == '\n') {
      result += "\\n";
    } else if (needs_escape(character.code)) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    } else {
      append_utf8(result, character.code);
    }
    text.remove_prefix(character.size);
  }
  return result + '"';
}

/// Returns whether the text can be written as a `|` block, which is easiest to read for a script.
/// White space at either end rules that out, because YAML readers differ on it.
bool suits_block(std::string_view text) {
  const std::string_view body = text.ends_with('\n') ? text.substr(0, text.size() - 1) : text;
  if (!contains(text, "\n") || body.empty() || trim(body) != body) {
    return false;
  }
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = first_character(rest);
    const bool is_layout = character.code == '\n' || character.code == '\t';
    if (!character.valid || (needs_escape(character.code) && !is_layout)) {
      return false;
    }
    rest.remove_prefix(character.size);
  }
  return true;
}

void write_block(std::string_view text, std::size_t indent, std::string& out) {
  out += text.ends_with('\n') ? " |\n" : " |-\n";
  for (const std::string& line : split(trim(text), '\n')) {
    if (!line.empty()) {
      out.append(indent, ' ');
    }
    out += line + '\n';
  }
}

void write_scalar(const Node& scalar, std::size_t indent, std::string& out) {
  if (!scalar.quoted) {
    out += ' ' + scalar.text + '\n';
  } else if (suits_block(scalar.text)) {
    write_block(scalar.text, indent, out);
  } else {
    out += ' ' + double_quoted(scalar.text) + '\n';
  }
}

void write_value(const Node& node, std::size_t indent, std::string& out);

/// If `after_dash` is true, the first entry continues a line that ends with `-`.
void write_entries(const Node& mapping, std::size_t indent, bool after_dash, std::string& out) {
  for (const Entry& entry : mapping.entries) {
    out.append(after_dash ? 1 : indent, ' ');
    after_dash = false;
    out += is_identifier(entry.key) ? entry.key : double_quoted(entry.key);
    out += ':';
    write_value(entry.value, indent, out);
  }
}

void write_items(const Node& list, std::size_t indent, std::string& out) {
  for (const Node& item : list.items) {
    out.append(indent, ' ');
    out += '-';
    if (item.entries.empty()) {
      write_value(item, indent, out);
    } else {
      write_entries(item, indent + 2, true, out);
    }
  }
}

/// Continues a line that ends with `Key:` or `-`, and that is indented by `indent`.
void write_value(const Node& node, std::size_t indent, std::string& out) {
  const std::size_t inner = indent + indent_step;
  if (node.kind == Node::Kind::Scalar) {
    write_scalar(node, inner, out);
  } else if (node.kind == Node::Kind::List) {
    out += node.is_empty() ? " []\n" : "\n";
    write_items(node, inner, out);
  } else if (node.kind == Node::Kind::Mapping) {
    out += node.is_empty() ? " {}\n" : "\n";
    write_entries(node, inner, false, out);
  } else {
    out += '\n';
  }
}

}  // namespace

std::string to_yaml(const Node& mapping) {
  std::string out;
  write_entries(mapping, 0, false, out);
  return out;
}

Json to_json(const Node& node) {
  if (node.kind == Node::Kind::List) {
    Json items = Json::array();
    for (const Node& item : node.items) {
      items.push_back(to_json(item));
    }
    return items;
  }
  if (node.kind == Node::Kind::Mapping) {
    Json members = Json::object();
    for (const Entry& entry : node.entries) {
      members[entry.key] = to_json(entry.value);
    }
    return members;
  }
  if (node.kind != Node::Kind::Scalar) {
    return nullptr;
  }
  if (node.quoted) {
    return node.text;
  }
  if (const std::optional<double> number = node.number()) {
    return json_number(*number);
  }
  if (node.text == "true" || node.text == "false") {
    return node.flag();
  }
  return node.text;
}

Node from_json(const Json& value) {
  if (value.is_array()) {
    Node list = Node::of_list();
    for (const Json& item : value) {
      list.items.push_back(from_json(item));
    }
    return list;
  }
  if (value.is_object()) {
    Node mapping = Node::of_mapping();
    for (const auto& member : value.items()) {
      mapping.add(member.key(), from_json(member.value()));
    }
    return mapping;
  }
  if (value.is_null()) {
    return {};
  }
  return value.is_string() ? Node::of_text(value.get<std::string>())
                           : Node::of_literal(to_compact_json(value));
}

}  // namespace ml_task
