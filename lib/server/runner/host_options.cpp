#include "server/runner/host_options.hpp"

#include "http/message.hpp"
#include "util/json.hpp"

namespace ml_task::server {

HostOptions HostOptions::of(const Variables& whole_environment, bool use_host_paths) {
  HostOptions options{.use_host_paths = use_host_paths};
  for (const char* const name :
       {"HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR", "PATH", "LD_LIBRARY_PATH",
        "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_VISIBLE_DEVICES"}) {
    if (const auto found = whole_environment.find(name); found != whole_environment.end()) {
      options.environment.insert(*found);
    }
  }
  return options;
}

HostOptions HostOptions::decode(const std::string& text) {
  const Json json = parse_json(http::percent_decode(text)).value_or(Json());
  const JsonView variables = JsonView(json)["Environment"];
  HostOptions options{.use_host_paths = JsonView(json)["UseHostPaths"].flag()};
  for (const std::string& name : variables.keys()) {
    options.environment[name] = variables[name].text();
  }
  return options;
}

std::string HostOptions::encode() const {
  return http::percent_encode(
      to_compact_json({{"Environment", environment}, {"UseHostPaths", use_host_paths}}));
}

}  // namespace ml_task::server
