#include "code/tar_header.hpp"

#include <fmt/core.h>

#include <charconv>
#include <numeric>

#include "util/error.hpp"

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

constexpr std::uint64_t largest_plain_size = (std::uint64_t{1} << 33U) - 1;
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
  put(block, size_field, entry.size > largest_plain_size ? 0 : entry.size);
  put(block, time_field, archived_file_time);
  put(block, type_field, {&type, 1});
  put(block, target_field, entry.target);
  put(block, magic_field, "ustar");
  put(block, version_field, "00");
  put(block, checksum_field, checksum_of(block));
  return block;
}

/// "LENGTH key=value\n", where the length counts its own digits.
std::string extension_record(std::string_view key, std::string_view value) {
  const std::string rest = fmt::format(" {}={}\n", key, value);
  std::size_t length = rest.size();
  while (length != rest.size() + std::to_string(length).size()) {
    ++length;
  }
  return std::to_string(length) + rest;
}

std::string_view text_in(std::string_view block, Field field) {
  const std::string_view text = block.substr(field.offset, field.size);
  return text.substr(0, text.find('\0'));
}

std::uint64_t number_in(std::string_view block, Field field) {
  const std::string_view digits = trim(text_in(block, field));
  std::uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 8);
  return number;
}

Error damaged() {
  return {ErrorKind::Other, "the archive is damaged, or was not made by ml_task"};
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
  if (entry.size > largest_plain_size) {
    records += extension_record("size", std::to_string(entry.size));
  }
  const std::string extension =
      records.empty()
          ? ""
          : make_block({.path = "extension", .size = records.size()}, extension_letter) + records +
                std::string(tar_padding(records.size()), '\0');
  return extension + make_block(entry, type_letters[static_cast<std::size_t>(entry.kind)]);
}

std::optional<TarRecord> parse_tar_block(std::string_view block) {
  if (block.find_first_not_of('\0') == std::string_view::npos) {
    return std::nullopt;
  }
  const char type = block[type_field.offset];
  const std::size_t kind = type == extension_letter ? 0 : type_letters.find(type);
  if (kind == std::string_view::npos ||
      number_in(block, checksum_field) != checksum_of(std::string(block))) {
    throw damaged();
  }
  constexpr unsigned permission_bits = 0777;
  return TarRecord{
      .entry = {.path = std::string(text_in(block, name_field)),
                .kind = static_cast<CodeEntry::Kind>(kind),
                .mode = static_cast<unsigned>(number_in(block, mode_field) & permission_bits),
                .size = number_in(block, size_field),
                .target = std::string(text_in(block, target_field))},
      .is_extension = type == extension_letter};
}

void apply_extension(std::string_view content, CodeEntry& entry) {
  while (!content.empty()) {
    const std::size_t space = content.find(' ');
    const std::size_t equals = content.find('=');
    const auto length =
        static_cast<std::size_t>(parse_integer(content.substr(0, space)).value_or(0));
    if (length > content.size() || equals == std::string_view::npos || equals < space ||
        equals + 2 > length) {
      throw damaged();
    }
    const std::string_view key = content.substr(space + 1, equals - space - 1);
    const std::string_view value = content.substr(equals + 1, length - equals - 2);
    if (key == "path") {
      entry.path = value;
    } else if (key == "linkpath") {
      entry.target = value;
    } else if (key == "size") {
      entry.size = parse_integer(value).value_or(0);
    }
    content.remove_prefix(length);
  }
}

}  // namespace ml_task
