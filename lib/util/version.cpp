#include "util/version.hpp"

namespace ml_task {

std::string_view program_version() {
  return ML_TASK_VERSION;
}

}  // namespace ml_task
