#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "code/snapshot.hpp"

namespace ml_task {
namespace {

/// A file, or a folder with everything in it. A folder's name ends with a slash.
struct CodePart {
  std::string name;
  std::uint64_t bytes = 0;
  std::size_t count = 0;
};

/// Returns the length of the path, with its last slash, of the deepest folder that holds
/// everything.
std::size_t common_folder_length(const std::vector<CodeEntry>& entries) {
  std::size_t length = 0;
  for (const CodeEntry& entry : entries) {
    if (!entries.back().path.starts_with(entry.path + '/')) {
      break;
    }
    length = entry.path.size() + 1;
  }
  return length;
}

/// A folder that holds everything would tell the user nothing, so the parts are those inside it.
std::vector<CodePart> top_level_parts(const std::vector<CodeEntry>& entries) {
  const std::size_t start = common_folder_length(entries);
  std::map<std::string, CodePart> by_name;
  for (const CodeEntry& entry : entries) {
    if (entry.path.size() <= start || entry.kind == CodeEntry::Kind::Folder) {
      continue;
    }
    const std::size_t slash = entry.path.find('/', start);
    const std::string name =
        slash == std::string::npos ? entry.path : entry.path.substr(0, slash + 1);
    CodePart& part = by_name[name];
    part.name = name;
    part.bytes += entry.size;
    ++part.count;
  }
  std::vector<CodePart> parts;
  parts.reserve(by_name.size());
  for (auto& [name, part] : by_name) {
    parts.push_back(std::move(part));
  }
  return parts;
}

std::string describe_part(const CodePart& part) {
  std::string line = fmt::format("{:>9}  {}", format_bytes(part.bytes), part.name);
  if (part.name.ends_with('/')) {
    line += fmt::format(" ({})", count_of(static_cast<double>(part.count), "file"));
  }
  return line;
}

}  // namespace

Strings Snapshot::largest_parts(bool by_count) const {
  constexpr std::size_t max_shown = 5;
  std::vector<CodePart> parts = top_level_parts(entries);
  std::ranges::stable_sort(parts, std::greater(), [&](const CodePart& part) {
    return by_count ? part.count : part.bytes;
  });
  parts.resize(std::min(parts.size(), max_shown));
  Strings lines;
  for (const CodePart& part : parts) {
    lines.push_back(describe_part(part));
  }
  return lines;
}

}  // namespace ml_task
