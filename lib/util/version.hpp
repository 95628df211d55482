#pragma once

#include <string_view>

namespace ml_task {

std::string_view program_version();

}  // namespace ml_task
