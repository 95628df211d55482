#include "backends/volc/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/volc/api.hpp"
#include "backends/volc/older_api.hpp"
#include "backends/volc/services.hpp"

namespace ml_task::volc {
namespace {

/// Returns whether the common host does not serve the region, going by the vendor's SDKs.
bool has_own_host(std::string_view region) {
  constexpr auto regions =
      std::to_array<std::string_view>({"ap-southeast-2", "ap-southeast-3", "cn-beijing-autodriving",
                                       "cn-shanghai-autodriving", "cn-beijing-selfdrive"});
  return std::ranges::count(regions, region) > 0;
}

class VolcBackend final : public Backend {
 public:
  explicit VolcBackend(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.runs_images = settings_.runs_images,
            .queues_are_alike = settings_.queues_are_labels,
            .min_poll_interval = Duration(100),
            .needs_named_flavors = uses_older_api};
  }

  Jobs& jobs() override { return *jobs_; }
  Logs& logs() override { return *logs_; }
  Capacity& capacity() override { return *capacity_; }
  CodeStore& code() override { return *code_; }
  Account& account() override { return *account_; }
  Workloads& workloads() override { return *workloads_; }

 private:
  Settings settings_;
  Api api_{settings_};
  std::unique_ptr<Jobs> jobs_ = make_jobs(api_, settings_);
  std::unique_ptr<Logs> logs_ = make_logs(api_);
  std::unique_ptr<Capacity> capacity_ = make_capacity(api_, settings_);
  std::unique_ptr<CodeStore> code_ = make_code_store(api_, settings_);
  std::unique_ptr<Account> account_ = make_account(api_, settings_, *this);
  std::unique_ptr<Workloads> workloads_ = make_workloads(api_);
};

}  // namespace

Connection connection_to(const std::string& endpoint, const std::string& region, AccessKeys keys) {
  const auto choose = [&](const std::string& host) {
    return http::Endpoint::parse(endpoint.empty() ? host : endpoint);
  };
  const std::string api_host = has_own_host(region)
                                   ? fmt::format("ml-platform.{}.volcengineapi.com", region)
                                   : "open.volcengineapi.com";
  return {.api = choose(api_host),
          .identity_service = choose("sts.volcengineapi.com"),
          .log_service = choose(fmt::format("tls-{}.volces.com", region)),
          .object_service = choose(fmt::format("tos-{}.volces.com", region)),
          .has_bucket_in_path = !endpoint.empty(),
          .region = region,
          .keys = std::move(keys)};
}

std::unique_ptr<Backend> make_backend(Settings settings) {
  return std::make_unique<VolcBackend>(std::move(settings));
}

}  // namespace ml_task::volc
