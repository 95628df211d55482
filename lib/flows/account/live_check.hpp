#pragma once

#include <string>
#include <vector>

#include "flows/submit/submit.hpp"

// `doctor --live`: runs one small task, to see which of our assumptions about the platform hold.

namespace ml_task {

/// It holds nothing about the account, so that it can go into a public bug report.
struct Observation {
  enum class Result : std::uint8_t { Held, Failed, NotTried };

  std::string assumption;  ///< the start of a row of docs/unconfirmed.md
  Result result = Result::NotTried;
};

struct LiveCheckOptions {
  std::string image;
  SubmitOptions submit;
  SendOptions send;
  Duration queue_timeout{};
};

/// Reports what goes wrong as warnings, and stops its task however it ends. Throws Error if the
/// task cannot even be planned.
std::vector<Observation> run_live_check(LiveCheckOptions options, Backend& backend, Events& events);

}  // namespace ml_task
