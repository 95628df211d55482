#pragma once

#include <exception>

namespace ml_task::cli {

/// While one lives, Terminal::print() does not throw if standard output fails or is closed, so a
/// command that changes several things is not stopped halfway. There is one at a time.
class OutputFailureHeld {
 public:
  OutputFailureHeld();
  OutputFailureHeld(const OutputFailureHeld&) = delete;
  OutputFailureHeld& operator=(const OutputFailureHeld&) = delete;
  ~OutputFailureHeld();

  /// Throws what Terminal::print() would have thrown first, if anything.
  void rethrow() const;

  /// Gives the failure to the holder. Throws it if there is none.
  static void keep_or_throw(const std::exception_ptr& failure);

 private:
  std::exception_ptr failure_;
};

}  // namespace ml_task::cli
