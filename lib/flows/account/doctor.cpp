#include "flows/account/doctor.hpp"

#include <algorithm>

namespace ml_task {

SetupReport examine_setup(Account& account, const std::string& default_queue) {
  SetupReport report{.checkups = account.examine(default_queue)};
  const auto failed = std::ranges::find(report.checkups, Checkup::Result::Bad, &Checkup::result);
  if (failed != report.checkups.end()) {
    // A check's name is a code, which scripts read as `Check`.
    report.failure = failed->name == "endpoint" ? ErrorKind::Unavailable : ErrorKind::Configuration;
  }
  return report;
}

}  // namespace ml_task
