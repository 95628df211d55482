#include "backends/local/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/runner/workplace.hpp"

namespace ml_task::local {
namespace {

/// Adds an instance's usage file, which holds "CPU_SECONDS PEAK_KIB", to its role's consumption.
void add_usage(const std::string& text, RoleUsage& use) {
  constexpr double kib_per_gib = 1024 * 1024;
  const Strings words = split(text, ' ');
  if (words.size() != 2) {
    return;
  }
  const double cpu_seconds = parse_number(words[0]).value_or(0);
  const double peak_gib = parse_number(words[1]).value_or(0) / kib_per_gib;
  use.cpu_seconds = use.cpu_seconds.value_or(0) + cpu_seconds;
  use.peak_memory_gib = std::max(use.peak_memory_gib.value_or(0), peak_gib);
}

class LocalBackend final : public Backend, private Access, private Usage {
 public:
  LocalBackend(std::unique_ptr<Backend> server, server::StateDirectory directory,
               Variables environment)
      : server_(std::move(server)),
        directory_(std::move(directory)),
        environment_(std::move(environment)) {}

  [[nodiscard]] Abilities abilities() const override {
    Abilities abilities = server_->abilities();
    abilities.reaches_nodes = true;
    abilities.shares_rate_limit = false;
    return abilities;
  }

  Jobs& jobs() override { return server_->jobs(); }
  Logs& logs() override { return server_->logs(); }
  Capacity& capacity() override { return server_->capacity(); }
  CodeStore& code() override { return server_->code(); }
  Account& account() override { return server_->account(); }
  Workloads& workloads() override { return server_->workloads(); }
  Access& access() override { return *this; }
  Usage& usage() override { return *this; }

 private:
  Program on_node(const Job& /*job*/, const InstanceName& /*instance*/,
                  const std::string& script) override {
    return bash(script);
  }

  Program on_file_host(const std::string& script) override { return bash(script); }

  std::string start_folder() override { return std::filesystem::current_path(); }

  OutputPlaces output_places(const Job& job) override {
    const Path output =
        directory_.output_folder(run_of(jobs().describe({job.id}).front()).first_job);
    const Path job_folder = directory_.job_folder(job.id);
    OutputPlaces places{
        .output = output, .kept = output, .work = {{"work", server::work_folder(job_folder)}}};
    for (const Role& role : job.roles) {
      for (std::int64_t index = 0; index < role.replicas; ++index) {
        const std::string instance = fmt::format("{}-{}", role.name, index);
        places.work.push_back({instance, server::code_folder(job_folder, instance)});
      }
    }
    return places;
  }

  std::vector<RoleUsage> consumption(const Job& job) override {
    std::vector<RoleUsage> uses = unsampled(job);
    if (!job.progress.has_ended()) {
      return uses;
    }
    for (RoleUsage& use : uses) {
      for (std::int64_t index = 0; index < use.instances; ++index) {
        const Path file = directory_.usage_file(job.id, fmt::format("{}-{}", use.role, index));
        add_usage(read_file(file).value_or(""), use);
      }
    }
    return uses;
  }

  [[nodiscard]] Program bash(const std::string& script) const {
    return {{find_program("bash", environment_).value_or("/bin/bash"), "-c", script}, environment_};
  }

  std::unique_ptr<Backend> server_;
  server::StateDirectory directory_;
  Variables environment_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::unique_ptr<Backend> server,
                                      server::StateDirectory directory, Variables environment) {
  return std::make_unique<LocalBackend>(std::move(server), std::move(directory),
                                        std::move(environment));
}

}  // namespace ml_task::local
