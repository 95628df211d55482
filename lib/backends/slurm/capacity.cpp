#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/slurm/services.hpp"
#include "resources/known_flavors.hpp"
#include "resources/nodes.hpp"
#include "sbatch/values.hpp"

namespace ml_task::slurm {
namespace {

constexpr double mib_per_gib = 1024;
constexpr const char* ask_sinfo =
    "sinfo -h -N -a -O "
    "'Partition:200|,Available:20|,Time:20|,DefaultTime:20|,StateLong:30|,CPUsState:50|,Memory:20|,"
    "AllocMem:20|,Gres:300|,GresUsed:300'";

enum NodeField : std::uint8_t {
  Partition,
  Available,
  LongestTime,
  UsualTime,
  State,
  Cpus,
  Memory,
  UsedMemory,
  Gres,
  UsedGres,
  FieldCount
};

std::optional<Seconds> limit_in(const std::string& text) {
  const std::optional<Seconds> limit = sbatch::parse_time_limit(text);
  return limit > Seconds() ? limit : std::nullopt;
}

/// Without shares of cards, and whatever else a site counts.
std::map<std::string, std::int64_t> cards_in(const std::string& text) {
  std::map<std::string, std::int64_t> cards = sbatch::parse_gres(text);
  std::erase_if(cards, [](const auto& entry) {
    return entry.first.starts_with("mps") || entry.first.starts_with("shard") ||
           entry.first.starts_with("tmp") || entry.first.starts_with("scratch");
  });
  return cards;
}

void add_cards(const std::map<std::string, std::int64_t>& cards, Amounts& amounts) {
  for (const auto& [card, count] : cards) {
    amounts.gpus[card.substr(0, card.find(':'))] += static_cast<double>(count);
  }
}

void add_node(const Strings& fields, QueueFacts& queue) {
  const Strings cpus = split(fields[Cpus], '/');  // in use, idle, other, all
  const NodeKind node{.cpu = parse_number(cpus.back()).value_or(0),
                      .memory_gib = parse_number(fields[Memory]).value_or(0) / mib_per_gib,
                      .cards = cards_in(fields[Gres])};
  std::vector<NodeKind>& kinds = std::get<Nodes>(queue.kind).kinds;
  const auto same = std::ranges::find_if(kinds, [&](const NodeKind& kind) {
    return kind.cpu == node.cpu && kind.memory_gib == node.memory_gib && kind.cards == node.cards;
  });
  ++(same == kinds.end() ? kinds.emplace_back(node) : *same).count;

  // A node that is out of service is as good as used.
  const bool is_out = cpus.size() == 4 && parse_number(cpus[2]) > 0;
  auto& [total, used] = *queue.quota;
  total.cpu += node.cpu;
  total.memory_gib += node.memory_gib;
  add_cards(node.cards, total);
  used.cpu += is_out ? node.cpu : parse_number(cpus.front()).value_or(0);
  used.memory_gib +=
      is_out ? node.memory_gib : parse_number(fields[UsedMemory]).value_or(0) / mib_per_gib;
  add_cards(is_out ? node.cards : cards_in(fields[UsedGres]), used);
  Amounts own;
  add_cards(node.cards, own);
  for (const auto& [type, count] : own.gpus) {
    const IdleMachines kind{type, static_cast<std::int64_t>(count)};
    const auto idle = std::ranges::find_if(queue.idle_machines, [&](const IdleMachines& one) {
      return one.gpu_type == kind.gpu_type && one.gpus_each == kind.gpus_each;
    });
    (idle == queue.idle_machines.end() ? queue.idle_machines.emplace_back(kind) : *idle).count +=
        !is_out && cards_in(fields[UsedGres]).empty() ? 1 : 0;
  }
}

/// The card that a role gets unless it names one: the profile's, else the only kind there is.
std::string default_card(const Nodes& nodes, const SlurmSite& site) {
  std::set<std::string> names;
  for (const std::string& card : nodes.card_names()) {
    names.insert(card.substr(0, card.find(':')));
  }
  return site.gres.empty() ? (names.size() == 1 ? *names.begin() : "gpu") : site.gres;
}

class SlurmCapacity final : public Capacity {
 public:
  SlurmCapacity(LoginNode& login, const SlurmSite& site) : login_(login), site_(site) {}

  QueueReading read_queue(const Task& task, const std::string& default_queue,
                          Detail /*detail*/) override {
    const std::vector<QueueFacts> all = queues();
    const auto named = [&](const std::string& name) {
      return std::ranges::find(all, name, &QueueFacts::id);
    };
    const std::string own = task.queue_name.empty() ? task.queue_id : task.queue_name;
    const std::string usual = default_queue.empty() ? default_partition_ : default_queue;
    // A file that is written for Volcengine runs here as it is, if the profile says where.
    const bool is_foreign = named(own) == all.end() && !is_batch_script(task) &&
                            (!default_queue.empty() || own.starts_with("q-"));
    const std::string wanted = own.empty() || is_foreign ? usual : own;
    if (named(wanted) == all.end()) {
      Strings names;
      std::ranges::transform(all, std::back_inserter(names), &QueueFacts::id);
      throw Error(ErrorKind::NotFound,
                  wanted.empty() ? "the cluster has no default partition"
                                 : fmt::format("there is no partition `{}`", wanted),
                  fmt::format("name {} with `--queue`, or as `DefaultQueue` in the profile",
                              list_choices(names)));
    }
    QueueReading reading{*named(wanted)};
    if (!own.empty() && is_foreign) {
      reading.findings.push_back(
          {Severity::Warning, "other-queue",
           task.queue_name.empty() ? "ResourceQueueID" : "ResourceQueueName",
           fmt::format("the cluster has no partition `{}`, so the task goes to `{}`", own, wanted),
           "`--queue` names another"});
    }
    return reading;
  }

  std::vector<QueueFacts> queues() override {
    const Answer answer = login_.run(ask_sinfo);
    std::vector<QueueFacts> all;
    for (const std::string& line : split(answer.require("ask Slurm about its nodes"), '\n')) {
      Strings fields = split(line, '|');
      std::ranges::transform(fields, fields.begin(),
                             [](const std::string& field) { return std::string(trim(field)); });
      if (fields.size() >= FieldCount) {
        add_node(fields, queue_for(fields, all));
      }
    }
    for (QueueFacts& queue : all) {
      auto& nodes = std::get<Nodes>(queue.kind);
      nodes.default_card = default_card(nodes, site_);
      queue.offers = shares_of(nodes);
      queue.flavors = flavors();
      for (Shape& flavor : *queue.flavors) {
        flavor.gpu_type = flavor.size.gpus > 0 ? queue.gpu_type_of(flavor.size.family) : "";
      }
      for (const QueueFacts& other : all) {
        if (other.id != queue.id) {
          nodes.others.push_back(
              {other.id, other.nodes()->card_names(), other.nodes()->longest_time});
        }
      }
    }
    return all;
  }

  Shapes flavors() override {
    Shapes shapes;
    for (const SlurmSite::Flavor& flavor : site_.flavors) {
      shapes.push_back(
          {flavor.name,
           {flavor.gpus > 0 ? "ml.gpu" : "", flavor.cpu, flavor.memory_gib, flavor.gpus}});
    }
    for (const Shape& known : known_flavors()) {
      if (std::ranges::count(shapes, known.id, &Shape::id) == 0) {
        shapes.push_back({known.id, known.size});
      }
    }
    return shapes;
  }

 private:
  QueueFacts& queue_for(const Strings& fields, std::vector<QueueFacts>& all) {
    const std::string name = fields[Partition].substr(0, fields[Partition].find('*'));
    default_partition_ = name == fields[Partition] ? default_partition_ : name;
    if (const auto found = std::ranges::find(all, name, &QueueFacts::id); found != all.end()) {
      return *found;
    }
    const std::optional<Seconds> longest = limit_in(fields[LongestTime]);
    const std::optional<Seconds> usual = limit_in(fields[UsualTime]);
    const Nodes nodes{.cores_per_card = site_.cores_per_card,
                      .longest_time = longest,
                      .default_time = usual ? usual : longest};
    return all.emplace_back(QueueFacts{.id = name,
                                       .name = name,
                                       .kind = nodes,
                                       .accepts_tasks = fields[Available] == "up",
                                       .quota = Quota(),
                                       .read_at = now()});
  }

  LoginNode& login_;
  const SlurmSite& site_;
  std::string default_partition_;
};

}  // namespace

std::unique_ptr<Capacity> make_capacity(LoginNode& login, const SlurmSite& site) {
  return std::make_unique<SlurmCapacity>(login, site);
}

}  // namespace ml_task::slurm
