#include "document/unknown_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/unicode.hpp"

namespace ml_task {
namespace {

bool is_other_name(const std::string& written, const Key& key) {
  return std::ranges::any_of(
      key.other_names, [&](const std::string& name) { return equal_ignoring_case(name, written); });
}

bool has_similar_length(const std::string& written, const Key& key) {
  return std::abs(std::ssize(written) - std::ssize(key.name)) <= 2;
}

}  // namespace

std::string key_for_message(const std::string& unknown) {
  constexpr std::size_t max_width = 60;
  const std::size_t colon = unknown.find(':');
  return fit_width(unknown.substr(0, colon), max_width) + (colon == std::string::npos ? "" : ":…");
}

std::string unknown_key_help(const std::string& unknown, const Key& table) {
  for (const Key& member : table.members) {
    if (member.required && member.member(unknown) != nullptr) {
      return fmt::format("it belongs under `{}`; check the indentation", member.name);
    }
  }
  if (const std::optional<std::string> suggestion = table.suggest_member(unknown)) {
    return fmt::format("the closest known key is `{}`", *suggestion);
  }
  return "remove it, or check its indentation";
}

const Key* find_intended_key(const std::string& unknown, const Node& mapping, const Key& table) {
  constexpr std::size_t max_keys = 200;  // A larger mapping is not one of our files.
  if (mapping.entries.size() > max_keys || contains(unknown, ":")) {
    return nullptr;
  }
  const std::optional<std::string> name = table.suggest_member(unknown);
  if (!name) {
    return nullptr;
  }
  const Key* const intended = table.member(*name);
  const bool is_certain = is_other_name(unknown, *intended)
                              ? intended->required
                              : has_similar_length(unknown, *intended);
  const bool is_present = std::ranges::any_of(
      mapping.entries, [&](const Entry& entry) { return table.member(entry.key) == intended; });
  return is_certain && !is_present ? intended : nullptr;
}

}  // namespace ml_task
