#pragma once

#include <cstdint>

#include "util/error.hpp"

namespace ml_task::cli {

/// How a command ended. Scripts rely on these numbers. After signal N the status is 128 + N.
enum class ExitStatus : std::uint8_t {
  Done = 0,
  Failure = 1,
  Invalid = 2,
  Refused = 3,
  Configuration = 4,
  Unavailable = 5,
  NotFound = 6,
  OutcomeUnknown = 7,
  TaskFailed = 10,
  TaskKilled = 11,
  TimedOut = 12,
};

constexpr ExitStatus exit_status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Invalid:
      return ExitStatus::Invalid;
    case ErrorKind::Refused:
      return ExitStatus::Refused;
    case ErrorKind::Configuration:
      return ExitStatus::Configuration;
    case ErrorKind::Unavailable:
      return ExitStatus::Unavailable;
    case ErrorKind::NotFound:
      return ExitStatus::NotFound;
    case ErrorKind::OutcomeUnknown:
      return ExitStatus::OutcomeUnknown;
    case ErrorKind::TimedOut:
      return ExitStatus::TimedOut;
    case ErrorKind::Other:
      break;
  }
  return ExitStatus::Failure;
}

}  // namespace ml_task::cli
