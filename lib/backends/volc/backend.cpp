#include "backends/volc/backend.hpp"

#include "backends/volc/api.hpp"
#include "backends/volc/older_api.hpp"
#include "backends/volc/services.hpp"

namespace ml_task::volc {
namespace {

class VolcBackend final : public Backend {
 public:
  explicit VolcBackend(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.runs_images = settings_.runs_images,
            .queues_are_alike = settings_.queues_are_labels,
            .shares_rate_limit = true,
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
  std::unique_ptr<CodeStore> code_ = make_code_store(api_);
  std::unique_ptr<Account> account_ = make_account(api_, settings_, *this);
  std::unique_ptr<Workloads> workloads_ = make_workloads(api_);
};

}  // namespace

std::unique_ptr<Backend> make_backend(Settings settings) {
  return std::make_unique<VolcBackend>(std::move(settings));
}

}  // namespace ml_task::volc
