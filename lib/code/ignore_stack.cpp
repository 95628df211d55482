#include "code/ignore_stack.hpp"

#include "util/unicode.hpp"

namespace ml_task {

void IgnoreStack::enter(const Path& folder, std::size_t depth) {
  add(gits_, folder / ".gitignore", depth);
  add(ours_, folder / ".mltaskignore", depth);
}

void IgnoreStack::enter_repository(const Path& folder) {
  add(gits_, folder / ".git/info/exclude", 0);
}

void IgnoreStack::leave(std::size_t depth) {
  for (std::vector<Level>* const levels : {&gits_, &ours_}) {
    std::erase_if(*levels, [&](const Level& level) { return level.depth >= depth; });
  }
}

bool IgnoreStack::ignores(const Strings& path, bool is_folder) const {
  for (const std::vector<Level>* const levels : {&ours_, &gits_}) {
    for (auto level = levels->rbegin(); level != levels->rend(); ++level) {
      if (const std::optional<bool> verdict = level->rules.ignores(path, level->depth, is_folder)) {
        return *verdict;
      }
    }
  }
  return false;
}

void IgnoreStack::add(std::vector<Level>& levels, const Path& file, std::size_t depth) {
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    levels.push_back({IgnoreRules(decode_text_file(read_file(file).value_or(""))), depth});
  }
}

}  // namespace ml_task
