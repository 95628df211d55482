#pragma once

#include <optional>
#include <string>

#include "document/diagnostic.hpp"
#include "task/task.hpp"
#include "util/json_fwd.hpp"
#include "util/style.hpp"

namespace ml_task::cli {

/// What `validate` has found out about one file.
struct FileReport {
  std::string file;
  Diagnostics diagnostics;
  std::optional<Task> task;  ///< for JSON alone, and if the file could be read as one
  bool is_refused = false;   ///< sound in itself, but not for its queue
};

Json report_json(const FileReport& report);
/// As GitHub Actions' workflow commands.
std::string report_annotations(const FileReport& report);
/// One line, such as "task.yaml: valid, 1 warning".
std::string report_summary(const FileReport& report, Palette palette);

}  // namespace ml_task::cli
