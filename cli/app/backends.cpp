#include "cli/app/backends.hpp"

#include <fmt/core.h>

#include "backends/local/backend.hpp"
#include "backends/slurm/backend.hpp"
#include "backends/volc/backend.hpp"
#include "config/credentials.hpp"
#include "config/locations.hpp"
#include "server/on_demand.hpp"
#include "server/runner/host_options.hpp"

namespace ml_task::cli {
namespace {

using Connector = std::function<volc::Connection()>;

Connector platform_connector(const Profile& profile, const Variables& environment,
                             const BackendOptions& options) {
  return [profile, &environment, options] {
    const std::string region = options.region.value_or(profile.region);
    check_region(region);
    volc::Connection connection = volc::connection_to(
        profile.endpoint, region, options.keys ? *options.keys : find_keys(profile, environment));
    connection.log_topic = profile.log_topic;
    if (options.object_endpoint && profile.endpoint.empty()) {
      // Scripts give the host of the S3 protocol, and we speak the native one.
      connection.object_service = http::Endpoint::parse(
          replace_all(replace_all(*options.object_endpoint, "http://", ""), "tos-s3-", "tos-"));
    }
    return connection;
  };
}

Connector local_connector(const Variables& environment, const BackendOptions& options) {
  const server::StateDirectory directory = local_state(environment);
  // The server lives on, so it gets none of this shell's secrets.
  Variables inherited = server::HostOptions::of(environment, false).environment;
  const std::string idle = find_variable(environment, "ML_TASK_LOCAL_IDLE").value_or("60s");
  auto server = std::make_shared<server::OnDemandServer>(
      directory,
      Strings{"mock", "serve", "--execute", "--state", directory.path(), "--on-demand", idle},
      std::move(inherited));
  return [server, host = server::HostOptions::of(environment, options.use_host_paths)] {
    const server::ServerInfo info = server->connect();
    volc::Connection connection =
        volc::connection_to(info.endpoint(), server::server_region, info.keys);
    connection.log_topic = server::server_log_topic;
    connection.extra_headers = {{server::HostOptions::header, host.encode()}};
    return connection;
  };
}

}  // namespace

std::unique_ptr<Backend> make_backend(const Profile& profile, const Variables& environment,
                                      const BackendOptions& options) {
  if (profile.backend == BackendKind::Slurm) {
    constexpr Duration min_timeout = std::chrono::minutes(1);  // Slurm itself takes long to give up
    return slurm::make_backend(
        {.site = profile.slurm,
         .environment = environment,
         .timeout = std::max(profile.request_timeout.value_or(min_timeout), min_timeout),
         .retries = !options.disable_retries,
         .trace = options.trace});
  }
  const bool is_local = profile.backend == BackendKind::Local;
  if (options.use_host_paths && !is_local) {
    throw Error(ErrorKind::Invalid, "`--use-host-paths` is only for `--profile local`");
  }
  const Path cache = cache_directory(environment);
  std::unique_ptr<Backend> platform = volc::make_backend(
      {.connect = is_local ? local_connector(environment, options)
                           : platform_connector(profile, environment, options),
       .connect_starts_server = is_local,
       .client = {.max_parallel = profile.max_requests, .environment = environment},
       .request_timeout = options.timeout ? options.timeout : profile.request_timeout,
       // The local server has every line of a task before it reports the task's end.
       .log_lag = profile.log_lag.value_or(is_local ? Seconds() : volc::default_log_lag),
       .retry_lag = profile.retry_lag.value_or(is_local ? server::server_retry_lag
                                                        : volc::default_retry_lag),
       .trace = options.trace,
       .retries = !options.disable_retries,
       .code_bucket = is_local ? server::server_code_bucket : profile.code_bucket,
       .queue_cache = is_local || cache.empty() ? Path() : cache / "queues",
       .ignore_access_type = options.ignore_access_type.value_or(profile.ignore_access_type),
       .runs_images = !is_local,
       .accepts_vendor_code = !is_local,
       .queues_are_labels = is_local,
       .has_one_user = is_local});
  return is_local ? local::make_backend(std::move(platform), local_state(environment), environment)
                  : std::move(platform);
}

std::string scope_of(const Profile& profile, const Variables& environment) {
  if (profile.backend == BackendKind::Slurm) {
    return fmt::format("slurm {} {}", profile.slurm.host, profile.slurm.work_dir);
  }
  return fmt::format("{} {} {}",
                     profile.backend == BackendKind::Local
                         ? local_state(environment).path().native()
                         : profile.endpoint,
                     profile.region, profile.credentials);
}

server::StateDirectory local_state(const Variables& environment) {
  return server::StateDirectory::of_this_host(state_directory(environment) / "local");
}

}  // namespace ml_task::cli
