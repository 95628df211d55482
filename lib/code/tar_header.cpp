#include "code/tar_header.hpp"

#include <fmt/core.h>

#include <numeric>

namespace ml_task {
namespace {

struct Field {
  std::size_t offset;
  std::size_t size;
};

constexpr Field name_field{0, 100};
constexpr Field mode_field{100, 8};
constexpr Field owner_field{108, 8};
constexpr Field group_field{116, 8};
constexpr Field size_field{124, 12};
constexpr Field time_field{136, 12};
constexpr Field checksum_field{148, 8};
constexpr Field type_field{156, 1};
constexpr Field target_field{157, 100};
constexpr Field magic_field{257, 6};
constexpr Field version_field{263, 2};

constexpr std::uint64_t max_plain_size = (std::uint64_t{1} << 33U) - 1;
/// In the order of CodeEntry::Kind.
constexpr std::string_view type_letters = "052";
constexpr char extension_letter = 'x';

void put(std::string& block, Field field, std::string_view text) {
  text = text.substr(0, field.size);
  block.replace(field.offset, text.size(), text);
}

void put(std::string& block, Field field, std::uint64_t number) {
  put(block, field, fmt::format("{:0{}o}", number, field.size - 1));
}

std::uint64_t checksum_of(std::string block) {
  put(block, checksum_field, "        ");
  return std::accumulate(block.begin(), block.end(), std::uint64_t{0},
                         [](std::uint64_t sum, unsigned char byte) { return sum + byte; });
}

std::string make_block(const CodeEntry& entry, char type) {
  std::string block(tar_block, '\0');
  put(block, name_field, entry.path);
  put(block, mode_field, entry.mode);
  put(block, owner_field, 0);
  put(block, group_field, 0);
  put(block, size_field, entry.size > max_plain_size ? 0 : entry.size);
  put(block, time_field, archived_file_time);
  put(block, type_field, {&type, 1});
  put(block, target_field, entry.target);
  put(block, magic_field, "ustar");
  put(block, version_field, "00");
  put(block, checksum_field, checksum_of(block));
  return block;
}

/// Returns "LENGTH key=value\n", where the length counts its own digits.
std::string extension_record(std::string_view key, std::string_view value) {
  const std::string rest = fmt::format(" {}={}\n", key, value);
  std::size_t length = rest.size();
  while (length != rest.size() + std::to_string(length).size()) {
    ++length;
  }
  return std::to_string(length) + rest;
}

char type_letter(CodeEntry::Kind kind) {
  return type_letters[static_cast<std::size_t>(kind)];
}

}  // namespace

std::string tar_header(const CodeEntry& entry) {
  std::string records;
  if (entry.path.size() > name_field.size) {
    records += extension_record("path", entry.path);
  }
  if (entry.target.size() > target_field.size) {
    records += extension_record("linkpath", entry.target);
  }
  if (entry.size > max_plain_size) {
    records += extension_record("size", std::to_string(entry.size));
  }
  std::string header;
  if (!records.empty()) {
    header += make_block({.path = "extension", .size = records.size()}, extension_letter);
    header += records;
    header.append(tar_padding(records.size()), '\0');
  }
  header += make_block(entry, type_letter(entry.kind));
  return header;
}

bool is_expected_header(std::string_view bytes, const CodeEntry& entry) {
  if (bytes.size() == tar_block) {
    return bytes[type_field.offset] == type_letter(entry.kind);
  }
  return bytes == tar_header(entry);
}

}  // namespace ml_task
