#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "code/snapshot.hpp"

namespace ml_task {

Strings Snapshot::largest_parts(bool by_count) const {
  constexpr std::size_t max_shown = 5;
  struct Part {
    std::string name;
    std::uint64_t bytes = 0;
    std::size_t count = 0;
  };
  // A folder that holds everything tells nothing, so look inside it.
  std::size_t depth = 0;
  for (std::size_t i = 0;
       i + 1 < entries.size() && entries.back().path.starts_with(entries[i].path + '/'); ++i) {
    depth = entries[i].path.size() + 1;
  }
  std::map<std::string, Part> by_name;
  for (const CodeEntry& entry : entries) {
    if (entry.path.size() > depth && entry.kind != CodeEntry::Kind::Folder) {
      const std::size_t slash = entry.path.find('/', depth);
      const std::string name = entry.path.substr(0, slash == std::string::npos ? slash : slash + 1);
      Part& part = by_name[name];
      part = {name, part.bytes + entry.size, part.count + 1};
    }
  }
  std::vector<Part> parts;
  parts.reserve(by_name.size());
  for (auto& [name, part] : by_name) {
    parts.push_back(std::move(part));
  }
  std::ranges::stable_sort(parts, std::greater(),
                           [&](const Part& part) { return by_count ? part.count : part.bytes; });
  parts.resize(std::min(parts.size(), max_shown));
  Strings lines;
  for (const Part& part : parts) {
    lines.push_back(fmt::format("{:>9}  {}{}", format_bytes(part.bytes), part.name,
                                part.name.ends_with('/')
                                    ? " (" + count_of(static_cast<double>(part.count), "file") + ")"
                                    : ""));
  }
  return lines;
}

}  // namespace ml_task
