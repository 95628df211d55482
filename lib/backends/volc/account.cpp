#include <algorithm>

#include "backends/volc/api.hpp"
#include "backends/volc/examination.hpp"
#include "backends/volc/log_topic.hpp"
#include "backends/volc/own_bucket.hpp"
#include "backends/volc/services.hpp"

namespace ml_task::volc {
namespace {

Caller caller_from_wire(JsonView identity) {
  // A role's id is followed by its session's name, which differs from run to run.
  const std::string id = identity["IdentityId"].text();
  const std::string stable_id = id.substr(0, id.find(':'));
  return {.names = {id, stable_id, identity["Trn"].text()},
          .id = identity["AccountId"].text() + '/' + stable_id};
}

/// The vendor's CLI puts code in a bucket that the platform makes.
bool is_code_bucket(const std::string& name) {
  return name.starts_with(platform_bucket_prefix) || name.starts_with("ml-task-");
}

class VolcAccount final : public Account {
 public:
  VolcAccount(Api& api, const Settings& settings, Backend& backend)
      : api_(api), settings_(settings), backend_(backend) {}

  const Caller& caller() override {
    if (refusal_) {
      throw refusal_->to_error();
    }
    if (caller_) {
      return *caller_;
    }
    const Reply reply = api_.call({.action = "GetCallerIdentity", .service = Service::Identity});
    if (reply.failure && reply.failure->is_refusal()) {
      refusal_ = reply.failure;  // asking again would get the same answer
    }
    caller_ = caller_from_wire(reply.value());
    return *caller_;
  }

  std::string login() override {
    if (settings_.has_one_user) {
      return "";
    }
    return SubmitKey::hash_of(api_.login());
  }

  std::vector<Bucket> buckets() override {
    const Reply reply = api_.call(
        {.action = "ListBuckets", .service = Service::Objects, .object = {.method = "GET"}});
    std::vector<Bucket> found;
    for (const JsonView bucket : reply.value()["Buckets"].items()) {
      const std::string name = bucket["Name"].text();
      if (bucket["Location"].text() == api_.connection().region) {
        found.push_back({.name = name, .is_meant_for_code = is_code_bucket(name)});
      }
    }
    std::ranges::stable_sort(found, std::greater(), &Bucket::is_meant_for_code);
    return found;
  }

  std::optional<std::string> find_log_topic() override { return volc::find_log_topic(api_, ""); }

  std::vector<Checkup> examine(const std::string& default_queue) override {
    return examine_setup(api_, settings_, backend_, default_queue);
  }

 private:
  Api& api_;
  const Settings& settings_;
  Backend& backend_;
  std::optional<Caller> caller_;
  std::optional<Failure> refusal_;
};

}  // namespace

std::unique_ptr<Account> make_account(Api& api, const Settings& settings, Backend& backend) {
  return std::make_unique<VolcAccount>(api, settings, backend);
}

}  // namespace ml_task::volc
