#include "util/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace ml_task {

Error errno_error(std::string_view action, ErrorKind kind) {
  return {kind, fmt::format("cannot {}: {}", action, std::generic_category().message(errno))};
}

}  // namespace ml_task
