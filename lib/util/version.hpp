#pragma once

#include <string>
#include <string_view>

namespace ml_task {

std::string_view program_version();
/// The linker's hash of this very binary, which tells apart two builds of one version.
std::string program_build();

}  // namespace ml_task
