#include "util/version.hpp"

#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "cli/app/vendor_cli.hpp"
#include "http/client.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

ExitStatus run_version(const Arguments& /*arguments*/, Context& context) {
  if (context.wants_json()) {
    print_json({{"Version", program_version()},
                {"Build", program_build()},
                {"Libraries", http::library_versions()}});
  } else {
    // Scripts check the vendor's version, so the one whose behaviour we follow comes first.
    Terminal::print(
        fmt::format("{}ml_task/{}\n", is_called_volc() ? "volc/1.2.57 " : "", program_version()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command version_command() {
  return {.name = "version",
          .summary = "Print the version",
          .examples = {"ml_task version", "ml_task version -o json"},
          .run = run_version};
}

}  // namespace ml_task::cli
