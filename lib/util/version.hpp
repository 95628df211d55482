#pragma once

#include <string>
#include <string_view>

// Identifies this program's version and build.

namespace ml_task {

std::string_view program_version();
/// Returns the linker's build ID of this binary, which tells apart two builds of one version.
std::string program_build();

}  // namespace ml_task
