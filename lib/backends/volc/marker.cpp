#include "backends/volc/marker.hpp"

#include <fmt/core.h>

#include "util/unicode.hpp"

namespace ml_task::volc {
namespace {

constexpr std::string_view marker_start = "[ml_task:1:";

bool is_hash(const std::string& text) {
  return text.size() == SubmitKey::hash_length &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

std::string add_marker(const std::string& description, const SubmitKey& key) {
  const std::string marker = fmt::format("{}{}:{}]", marker_start, key.key_hash, key.task_hash);
  const std::string_view kept =
      first_characters(description, max_description_length - marker.size() - 1);
  return kept.empty() ? marker : fmt::format("{} {}", kept, marker);
}

MarkedDescription split_marker(const std::string& description) {
  const std::size_t start = description.rfind(marker_start);
  if (start == std::string::npos || !description.ends_with(']')) {
    return {.text = description};
  }
  const std::size_t inside = start + marker_start.size();
  const Strings hashes = split(description.substr(inside, description.size() - inside - 1), ':');
  if (hashes.size() != 2 || !is_hash(hashes[0]) || !is_hash(hashes[1])) {
    return {.text = description};
  }
  const bool has_space = start > 0 && description[start - 1] == ' ';
  return {.text = description.substr(0, has_space ? start - 1 : start),
          .key = SubmitKey{.key_hash = hashes[0], .task_hash = hashes[1]}};
}

}  // namespace ml_task::volc
