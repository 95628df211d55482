#pragma once

#include <string>

#include "document/source.hpp"
#include "util/text.hpp"

// What `validate --fix` does to a task file.

namespace ml_task {

struct FixedFile {
  std::string text;
  Strings changes;  ///< "line 3: " and the problem that is gone; empty if the text is as it was
};

/// Makes every safe fix to a task file, including those that only show after another.
FixedFile fix_task_file(SourcePtr source);

}  // namespace ml_task
