#include "cli/terminal/held_output.hpp"

namespace ml_task::cli {
namespace {

OutputFailureHeld* holder = nullptr;

}  // namespace

OutputFailureHeld::OutputFailureHeld() {
  holder = this;
}

OutputFailureHeld::~OutputFailureHeld() {
  holder = nullptr;
}

void OutputFailureHeld::rethrow() const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void OutputFailureHeld::keep_or_throw(const std::exception_ptr& failure) {
  if (holder == nullptr) {
    std::rethrow_exception(failure);
  }
  if (!holder->failure_) {
    holder->failure_ = failure;
  }
}

}  // namespace ml_task::cli
