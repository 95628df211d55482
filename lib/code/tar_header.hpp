#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "code/snapshot.hpp"

// The little of POSIX tar that archives need. libarchive does not link statically. What is written
// here decides an archive's name, so a change makes every project upload again.

namespace ml_task {

inline constexpr std::size_t tar_block = 512;
/// The time of every file in an archive, which tells it from those that a task writes. It is the
/// start of 2000, since Python's packaging tools refuse files from before 1980.
inline constexpr std::uint64_t archived_file_time = 946'684'800;

/// The zeros that follow `size` bytes of content.
inline std::size_t tar_padding(std::uint64_t size) {
  return (tar_block - size % tar_block) % tar_block;
}

/// Whole blocks. Owner and time are fixed, so the same code gives the same bytes anywhere.
std::string tar_header(const CodeEntry& entry);

struct TarRecord {
  CodeEntry entry;
  bool is_extension = false;  ///< its content changes the next entry: see apply_extension()
};

/// Nothing for the block of zeros that ends an archive. Throws Error for what we would not write.
std::optional<TarRecord> parse_tar_block(std::string_view block);
void apply_extension(std::string_view content, CodeEntry& entry);

}  // namespace ml_task
