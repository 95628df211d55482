#pragma once

#include <optional>
#include <string>

#include "cli/app/commands.hpp"
#include "document/source.hpp"

namespace ml_task::cli {

/// Does what `import` does for a job file of the vendor's `mlp` CLI. `image` replaces the file's.
ExitStatus import_job_file(const SourcePtr& source, const std::optional<std::string>& image,
                           Context& context);

}  // namespace ml_task::cli
