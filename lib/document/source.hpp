#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "util/files.hpp"

// The text that a user wrote, and places in it.

namespace ml_task {

/// Text that a user wrote: a file, or an argument on the command line.
struct Source {
  std::string name;
  std::string text;  ///< without a byte order mark; line ends are as written
  bool is_file = true;
};
using SourcePtr = std::shared_ptr<const Source>;

/// The limit of a document's size, in bytes. Real ones stay below a hundredth of this.
inline constexpr std::size_t max_document_bytes = std::size_t{1} << 20U;

/// Returns a file's bytes as a source. It drops a byte order mark, and converts UTF-16 to UTF-8.
SourcePtr make_source(std::string name, std::string bytes);
/// Returns a source for text from the command line.
SourcePtr argument_source(std::string text);
/// Reads a file, or standard input for `-`. Throws Error if it cannot be read or is too large.
SourcePtr read_source(const Path& path);

/// A line and a column, both counted from 1. The column counts characters, not bytes.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;
};

/// The bytes [begin, end) of a source. Something that no user wrote has no source.
struct Span {
  SourcePtr source;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view text() const;
  /// Returns where the span begins, or zeros if it has no source.
  [[nodiscard]] Position position() const;
  /// Returns the line on which the span begins, without its line end.
  [[nodiscard]] Span line() const;
};

}  // namespace ml_task
