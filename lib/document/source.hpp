#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "util/files.hpp"

namespace ml_task {

/// Text that a user wrote: a file, or an argument on the command line.
struct Source {
  std::string name;
  std::string text;  ///< without a byte order mark; line ends are as written
  bool is_file = true;
};
using SourcePtr = std::shared_ptr<const Source>;

/// No document may be larger. Real ones stay below a hundredth of this.
inline constexpr std::size_t largest_document = std::size_t{1} << 20U;

SourcePtr make_source(std::string name, std::string bytes);
SourcePtr argument_source(std::string text);
/// `-` is standard input. Throws Error if it cannot be read or is too large.
SourcePtr read_source(const Path& path);

/// Both count from 1; the column counts characters.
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
  /// Zeros without a source.
  [[nodiscard]] Position position() const;
  /// The line on which the span begins, without its line end.
  [[nodiscard]] Span line() const;
};

}  // namespace ml_task
