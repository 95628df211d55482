#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "code/snapshot.hpp"

// Writes the headers of a POSIX tar file. An archive's name is the hash of these exact bytes, so we
// do not leave them to a library, and a change here makes every project upload its code again.

namespace ml_task {

inline constexpr std::size_t tar_block = 512;
/// The time of every file in an archive, which tells it from those that a task writes. It is the
/// start of 2000, since Python's packaging tools refuse files from before 1980.
inline constexpr std::uint64_t archived_file_time = 946'684'800;

/// Returns the number of zeros that follow `size` bytes of content.
inline std::size_t tar_padding(std::uint64_t size) {
  return (tar_block - size % tar_block) % tar_block;
}

/// Returns whole blocks. Owner and time are fixed, so the same code gives the same bytes anywhere.
std::string tar_header(const CodeEntry& entry);

/// Whether `bytes`, from which `entry` was read, are a header that we accept: the single block of a
/// file, a folder or a symbolic link, or an extended header exactly as we write it. libarchive also
/// reads devices, hard links and sparse files, and skips an extension that is damaged.
bool is_expected_header(std::string_view bytes, const CodeEntry& entry);

}  // namespace ml_task
