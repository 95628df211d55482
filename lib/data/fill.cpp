#include "data/fill.hpp"

namespace ml_task::data {
namespace {

/// Returns the mark that the text starts with, or null.
const Mark* mark_at_start(std::string_view text, std::initializer_list<Mark> marks) {
  if (!text.starts_with('@')) {
    return nullptr;
  }
  for (const Mark& mark : marks) {
    if (text.starts_with('@' + std::string(mark.name) + '@')) {
      return &mark;
    }
  }
  return nullptr;
}

}  // namespace

std::string fill(std::string_view text, std::initializer_list<Mark> marks) {
  std::string filled;
  std::size_t position = 0;
  while (position < text.size()) {
    const Mark* const mark = mark_at_start(text.substr(position), marks);
    if (mark == nullptr) {
      filled += text[position];
      ++position;
      continue;
    }
    const bool starts_line = position == 0 || text[position - 1] == '\n';
    filled += mark->value;
    position += mark->name.size() + 2;
    if (starts_line && text.substr(position).starts_with('\n')) {
      ++position;
    }
  }
  return filled;
}

}  // namespace ml_task::data
