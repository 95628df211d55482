#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// Tells YAML's own indentation and punctuation from the text of values, line by line. It builds no
// tree, and reads no value.
//
// yaml-cpp cannot do this for us, because it is needed where yaml-cpp fails or misreads. In
// "a: |\n\tb\n\t\tc：d" yaml-cpp stops at the first tab. A fix must replace the first tab of each
// line, but keep the last tab and the full-width colon, which are part of the user's script.

namespace ml_task {

/// The parts of a line that is not empty, as offsets into the text.
struct OutlineLine {
  std::size_t begin = 0;
  /// The end of YAML's indentation. A script's own indentation, within a block, comes after it.
  std::size_t indent_end = 0;
  /// The start of the value, after any dashes, key and colon.
  std::size_t value = 0;
};

/// Returns the parts of each line that is not empty.
std::vector<OutlineLine> outline(std::string_view text, std::size_t tab_width);

}  // namespace ml_task
