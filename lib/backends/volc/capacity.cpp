#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "backends/volc/api.hpp"
#include "backends/volc/queue_cache.hpp"
#include "backends/volc/services.hpp"
#include "backends/volc/wire_queue.hpp"
#include "backends/volc/wire_task.hpp"
#include "resources/file_systems.hpp"

namespace ml_task::volc {
namespace {

/// As in q-20250102030405-abcde.
bool looks_like_id(const std::string& text) {
  const Strings parts = split(text, '-');
  return parts.size() == 3 && parts[0] == "q" && parts[1].size() == 14 && parse_integer(parts[1]);
}

using Queues = std::vector<QueueFacts>;

std::optional<Failure> list_queues(Api& api, const std::string& name_part, Queues& queues) {
  Call call{"ListResourceQueues"};
  if (!name_part.empty()) {
    call.body["NameContains"] = name_part;
  }
  return api.list(std::move(call), [&](JsonView item) {
    read_queue_fields(item,
                      queues.emplace_back(QueueFacts{.id = item["Id"].text(), .read_at = now()}));
    return true;
  });
}

/// One reading of one task's queue.
class QueueReader {
 public:
  QueueReader(Api& api, const Settings& settings, const Task& task)
      : api_(api), settings_(settings), task_(task) {}

  /// Only a reading that left nothing open goes into the cache.
  QueueReading read(const std::string& default_queue, Detail detail,
                    const QueueCache* cache = nullptr) && {
    facts_.read_at = now();
    facts_.id = task_.queue_name.empty() ? task_.queue_id : "";
    facts_.name = task_.queue_name;
    if (facts_.label().empty()) {
      (looks_like_id(default_queue) ? facts_.id : facts_.name) = default_queue;
    }
    if (facts_.id.empty()) {
      facts_.name.empty() ? take_only_queue() : look_up_name();
    }
    if (!facts_.id.empty() && read_facts(detail) && detail == Detail::Allowlist) {
      probe_allowlist();
    }
    if (cache != nullptr && findings_.empty() && facts_.offers && facts_.flavors &&
        (detail != Detail::Allowlist || catalog().allowlist != Allowlist::Unknown)) {
      cache->write(facts_, results_);
    }
    return {.facts = std::move(facts_), .findings = std::move(findings_)};
  }

 private:
  void take_only_queue() {
    Queues queues;
    if (!settings_.queues_are_labels) {
      if (const auto failure = list_queues(api_, "", queues); failure && !failure->is_denial()) {
        throw failure->to_error();
      }
    }
    if (queues.size() == 1) {
      facts_.id = queues.front().id;
    } else if (settings_.queues_are_labels) {
      rehearse_unchecked("the task names no queue");
    } else {
      findings_.push_back(
          {Severity::Warning, "no-queue", "ResourceQueueID",
           "the task names no queue, so it is sent unchecked and the platform chooses",
           "set `ResourceQueueName`, or `DefaultQueue` in the profile" + choices(queues)});
    }
  }

  void look_up_name() {
    Queues queues;
    if (const auto failure = list_queues(api_, facts_.name, queues)) {
      const Error error = failure->to_error();
      throw Error(
          error.kind(), error.what(),
          failure->is_denial() ? "give the queue by its id, which needs no listing" : error.hint());
    }
    std::erase_if(queues, [&](const auto& queue) { return queue.name != facts_.name; });
    if (queues.size() > 1) {
      throw Error(ErrorKind::Invalid, fmt::format("several queues are named `{}`", facts_.name),
                  "give `ResourceQueueID` in place of the name" + choices(queues));
    }
    if (queues.empty()) {
      report_unknown_queue();
    } else {
      facts_.id = queues.front().id;
    }
  }

  /// Whether the queue exists, as far as is known.
  bool read_facts(Detail detail) {
    std::vector<Call> calls{{"GetResourceQueue", {{"Id", facts_.id}}}};
    if (detail != Detail::Identity) {
      calls.push_back({"ListResourceClaimOptions",
                       {{"ResourceQueueId", facts_.id}, {"Preemptible", task_.preemptible}}});
      calls.push_back({"ListInstanceTypes"});
    }
    const std::vector<Reply> replies = api_.call_all(calls);
    for (const Reply& reply : replies) {
      results_.push_back(reply.result);
    }
    const std::optional<Failure>& failure = replies[0].failure;
    if (failure && detail == Detail::Identity) {
      return true;  // it would only have given the zone, which the platform can do without
    }
    if (failure && (failure->is_not_found() || failure->code.starts_with("InvalidParameter"))) {
      report_unknown_queue();
      return false;
    }
    if (is_readable(replies[0], "the queue's quota")) {
      read_queue_fields(replies[0].value(), facts_);
      read_file_systems(catalog().group_id);
    }
    if (detail != Detail::Identity &&
        is_readable(replies[1], "the combinations that the queue offers")) {
      facts_.offers = shapes_from_wire(replies[1].value());
    }
    if (detail != Detail::Identity && is_readable(replies[2], "the named flavors")) {
      facts_.flavors = shapes_from_wire(replies[2].value());
    }
    return true;
  }

  /// A failure leaves them unknown, which draws its own warning.
  void read_file_systems(const std::string& group_id) {
    if (lacks_file_system(task_) && !group_id.empty()) {
      const Reply reply = api_.call({"GetResourceGroup", {{"Id", group_id}}});
      catalog().file_systems =
          JsonView(reply.result)["StorageConfig"]["Vepfs"]["FileSystemIds"].texts();
    }
  }

  /// Throws unless the platform merely will not tell.
  bool is_readable(const Reply& reply, std::string_view what) {
    if (!reply.failure) {
      return true;
    }
    const Failure& failure = *reply.failure;
    if (!failure.is_denial() &&
        (!failure.is_refusal() || failure.to_error().kind() == ErrorKind::Configuration)) {
      throw failure.to_error();
    }
    findings_.push_back(
        {Severity::Warning, "unchecked", "",
         fmt::format("cannot read {}, so the platform will decide\n  {}", what, failure.describe()),
         "ask the account's administrator for this permission, or add `--no-check`"});
    return false;
  }

  /// No action tells whether the account is listed, but a flexible dry run is refused if it is not.
  void probe_allowlist() {
    ResourceSpec size{.cpu = 2, .memory_gib = 8};
    if (facts_.offers && !facts_.offers->empty()) {
      size = std::ranges::min(*facts_.offers, {}, [](const Shape& offer) {
               return std::tie(offer.size.gpus, offer.size.cpu, offer.size.memory_gib);
             }).size;
    }
    const Task probe{.name = "ml_task-allowlist-probe",
                     .entrypoint = "true",
                     .image_url = task_.image_url,
                     .image_id = task_.image_id,
                     .queue_id = facts_.id,
                     .roles = {{.name = "worker", .resources = size}},
                     .deadline = Seconds(1),
                     .preemptible = task_.preemptible};
    Call call{.action = "CreateJob", .body = task_to_wire(probe, facts_), .at_most_once = true};
    call.body["DryRun"] = true;
    const Reply reply = api_.call(std::move(call));
    if (reply.failure && reply.failure->is_allowlist_refusal()) {
      catalog().allowlist = Allowlist::NotListed;
    } else if (reply.failure && reply.failure->code == "DryRunOperation") {
      catalog().allowlist = Allowlist::Listed;
    } else if (!reply.failure && reply.value()["Id"].has_content()) {
      catalog().allowlist = Allowlist::Listed;
      stop_stray_probe(reply.value()["Id"].text());
    }
  }

  void stop_stray_probe(const std::string& id) {
    const bool stopped = !api_.call({"StopJob", {{"Id", id}}}).failure;
    findings_.push_back(
        {Severity::Warning, "dry-run-ignored", "",
         fmt::format("the platform ignored `DryRun`, and made the empty task {}, which {}", id,
                     stopped ? "has been stopped" : "ends by itself"),
         "`--no-check` sends no such probe"});
  }

  void report_unknown_queue() {
    const std::string problem = fmt::format("there is no queue `{}`", facts_.label());
    if (settings_.queues_are_labels) {
      rehearse_unchecked(problem + " here");
      return;
    }
    Queues queues;
    list_queues(api_, "", queues);  // only for the hint, so a failure does not matter
    throw Error(
        ErrorKind::NotFound, problem,
        "set `ResourceQueueName` or `ResourceQueueID`, and check the region" + choices(queues));
  }

  void rehearse_unchecked(const std::string& why) {
    findings_.push_back({Severity::Note, "unchecked",
                         task_.queue_name.empty() ? "ResourceQueueID" : "ResourceQueueName",
                         why + ", so the task is rehearsed unchecked"});
  }

  static std::string choices(const Queues& queues) {
    constexpr std::size_t max_shown = 10;
    std::string text = queues.empty() ? "" : "; the queues are:";
    for (std::size_t i = 0; i < std::min(queues.size(), max_shown); ++i) {
      text += fmt::format("\n{}  {}", queues[i].id, queues[i].name);
    }
    return queues.size() > max_shown
               ? fmt::format("{}\nand {} more", text, queues.size() - max_shown)
               : text;
  }

  Catalog& catalog() { return std::get<Catalog>(facts_.kind); }

  Api& api_;
  const Settings& settings_;
  const Task& task_;
  QueueFacts facts_;
  Findings findings_;
  Json results_;
};

class VolcCapacity final : public Capacity {
 public:
  VolcCapacity(Api& api, const Settings& settings) : api_(api), settings_(settings) {}

  QueueReading read_queue(const Task& task, const std::string& default_queue,
                          Detail detail) override {
    return QueueReader(api_, settings_, task).read(default_queue, detail);
  }

  QueueReading recall_queue(const Task& task, const std::string& default_queue, Detail detail,
                            bool refreshes) override {
    const Connection& to = api_.connection();
    const QueueCache cache(
        settings_.queue_cache,
        fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{} {} {}", to.api.url(), to.region, to.keys.id,
                    task.queue_id, task.queue_name, default_queue, task.preemptible,
                    lacks_file_system(task), static_cast<int>(detail)));
    std::optional<QueueFacts> facts = refreshes ? std::nullopt : cache.read();
    QueueReading reading =
        facts ? QueueReading{.facts = std::move(*facts), .is_cached = true}
              : QueueReader(api_, settings_, task).read(default_queue, detail, &cache);
    reading.add_use = [cache](const Amounts& demand) { cache.add_use(demand); };
    return reading;
  }

  std::vector<QueueFacts> queues() override {
    Queues all;
    Reply{.failure = list_queues(api_, "", all)}.require();
    return all;
  }

  Shapes flavors() override {
    const Reply reply = api_.call({"ListInstanceTypes"});
    return shapes_from_wire(reply.value());
  }

 private:
  Api& api_;
  const Settings& settings_;
};

}  // namespace

std::unique_ptr<Capacity> make_capacity(Api& api, const Settings& settings) {
  return std::make_unique<VolcCapacity>(api, settings);
}

}  // namespace ml_task::volc
