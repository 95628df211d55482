#include "backend/backend.hpp"

#include <stdexcept>

namespace ml_task {

Access& Backend::access() {
  throw std::logic_error("this back end cannot reach its nodes");
}

Usage& Backend::usage() {
  throw std::logic_error("this back end cannot measure usage");
}

}  // namespace ml_task
