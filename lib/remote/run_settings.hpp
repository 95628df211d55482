#pragma once

#include "document/key.hpp"
#include "document/node.hpp"
#include "resources/sizing.hpp"
#include "task/task.hpp"

// The settings of `run`, `debug` and `shell`, which are also the keys of a saved run.

namespace ml_task::remote {

/// What `run`, `debug` and `shell` are asked for. run_keys() says what each setting means.
struct RunSettings {
  std::string name;
  std::string file;
  std::string module;
  Strings module_arguments;
  std::string interpreter;
  Strings arguments;
  std::string work_dir;
  std::string image;
  std::string queue;
  SizeRequest size;
  std::int64_t nodes = 1;
  std::optional<double> shared_memory_gib;
  std::optional<double> ephemeral_storage_gib;
  std::optional<Duration> time_limit;
  std::optional<Duration> stall_after;
  std::int64_t continuations = 0;
  std::vector<EnvVar> variables;
  Strings secret_names;
  Strings env_files;
  Strings mounts;
  std::vector<int> exposed_ports;
  bool removes_record = false;
};

/// Returns the key table of a saved run.
const Key& run_keys();

/// Reads a document that conform() has checked against run_keys().
RunSettings bind_run_settings(const Node& document);

/// Reads `KIND://SOURCE:PATH[:ro]`. Throws Error if the text is not that.
Storage parse_mount(const std::string& text);

}  // namespace ml_task::remote
