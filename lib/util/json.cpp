#include "util/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/unicode.hpp"

namespace ml_task {
namespace {

/// Beyond this a double no longer holds every whole number.
constexpr double max_exact_integer = 9e15;

/// Copying and printing a value are recursive, so a deep one would overflow the stack.
bool is_too_deep(std::string_view text) {
  constexpr int max_depth = 64;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= max_depth; ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') {
        ++at;  // skips the escaped character
      }
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return depth > max_depth;
}

bool is_whole(double value) {
  return std::abs(value) < max_exact_integer && value == std::floor(value);
}

/// JSON allows the control characters U+0080 to U+009F unescaped, but terminals obey them.
std::string escape_controls(std::string text) {
  constexpr char lead_byte = '\xC2';  // In UTF-8 it is followed by the character's own code.
  std::string escaped;
  std::size_t done = 0;
  for (std::size_t at = text.find(lead_byte); at != std::string::npos;
       at = text.find(lead_byte, at + 1)) {
    const auto code = static_cast<unsigned char>(text[at + 1]);
    if (is_control(code)) {
      escaped.append(text, done, at - done);
      escaped += fmt::format("\\u{:04x}", code);
      done = at + 2;
    }
  }
  if (done == 0) {
    return text;
  }
  escaped.append(text, done);
  return escaped;
}

std::string dump(const Json& value, int indent) {
  return escape_controls(value.dump(indent, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

std::optional<Json> parse_json(std::string_view text) {
  if (is_too_deep(text)) {
    return std::nullopt;
  }
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (value.is_discarded()) {
    return std::nullopt;
  }
  return value;
}

std::string to_compact_json(const Json& value) {
  return dump(value, -1);
}

std::string to_indented_json(const Json& value) {
  return dump(value, 2);
}

Json json_number(double value) {
  return is_whole(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

const Json& JsonView::json() const {
  static const Json null;
  return value_ == nullptr ? null : *value_;
}

JsonView JsonView::operator[](std::string_view key) const {
  const auto member = json().find(key);
  return member == json().end() ? JsonView() : JsonView(*member);
}

bool JsonView::is_set() const {
  return !json().is_null();
}

bool JsonView::has_content() const {
  if (json().is_structured()) {
    return std::any_of(json().begin(), json().end(),
                       [](const Json& child) { return JsonView(child).has_content(); });
  }
  if (json().is_number()) {
    return number() != 0.0;
  }
  return flag() || !text().empty();
}

std::string JsonView::text() const {
  if (json().is_string()) {
    return json().get<std::string>();
  }
  return json().is_number() ? to_compact_json(json()) : "";
}

std::optional<double> JsonView::number() const {
  return json().is_number() ? json().get<double>() : parse_number(text());
}

std::optional<std::int64_t> JsonView::integer() const {
  const std::optional<double> value = number();
  if (!value || !is_whole(*value)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*value);
}

bool JsonView::flag() const {
  return json().is_boolean() && json().get<bool>();
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> views;
  if (json().is_array()) {
    for (const Json& item : json()) {
      views.emplace_back(item);
    }
  }
  return views;
}

Strings JsonView::texts() const {
  Strings result;
  for (const JsonView item : items()) {
    result.push_back(item.text());
  }
  return result;
}

Strings JsonView::keys() const {
  Strings result;
  if (json().is_object()) {
    for (const auto& member : json().items()) {
      result.push_back(member.key());
    }
  }
  return result;
}

}  // namespace ml_task
