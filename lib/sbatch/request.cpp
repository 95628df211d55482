#include "sbatch/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sbatch/values.hpp"

namespace ml_task::sbatch {
namespace {

void reject(const Directive& directive, const std::string& help, Diagnostics& diagnostics) {
  diagnostics.add({.code = "bad-directive",
                   .message = fmt::format("Slurm does not take `{}` for `--{}`",
                                          directive.value.value_or(""), directive.name),
                   .span = directive.span,
                   .help = help});
}

class RequestReader {
 public:
  RequestReader(const Directives& directives, Diagnostics& diagnostics)
      : directives_(directives), diagnostics_(diagnostics) {}

  Request read() && {
    const std::optional<std::int64_t> nodes = count("nodes");
    const std::optional<std::int64_t> tasks = count("ntasks");
    const std::optional<std::int64_t> per_node = count("ntasks-per-node");
    request_.nodes = nodes.value_or(tasks && per_node ? (*tasks + *per_node - 1) / *per_node : 1);
    request_.tasks = tasks.value_or(request_.nodes * per_node.value_or(1));
    request_.cpus_per_task = count("cpus-per-task").value_or(1);
    const Directive* const range = last_named(directives_, "nodes");
    request_.has_node_count = range == nullptr
                                  ? per_node || (request_.tasks == 1 && !count_is_given("gpus"))
                                  : !contains(*range->value, "-");
    read_cards();
    const std::int64_t for_cards = count("cpus-per-gpu").value_or(0) * request_.node.gpus;
    request_.node.cpu = static_cast<double>(
        std::max(request_.tasks_per_node() * request_.cpus_per_task, for_cards));
    read_memory();
    return request_;
  }

 private:
  [[nodiscard]] bool count_is_given(std::string_view name) const {
    return last_named(directives_, name) != nullptr;
  }

  /// Of a range, its lower end.
  std::optional<std::int64_t> count(std::string_view name) {
    constexpr std::int64_t most = 1'000'000;
    const Directive* const directive = last_named(directives_, name);
    if (directive == nullptr) {
      return std::nullopt;
    }
    const std::optional<std::int64_t> number = parse_integer(directive->value->substr(
        0, name == "nodes" ? directive->value->find('-') : std::string::npos));
    if (number < 1 || number > most) {
      reject(*directive, "give a whole number above 0", diagnostics_);
      return std::nullopt;
    }
    return number;
  }

  void read_cards() {
    for (const std::string_view name : {"gres", "gpus", "gpus-per-task", "gpus-per-node"}) {
      const Directive* const directive = last_named(directives_, name);
      if (directive == nullptr || directive->value == "none") {
        continue;
      }
      const auto counts = parse_gres((name == "gres" ? "" : "gpu:") + *directive->value);
      if (contains(*directive->value, "=") ||
          (name != "gres" && !parse_integer(split(*directive->value, ':').back()))) {
        reject(
            *directive,
            name == "gres" ? "write it as `gpu:2` or `gpu:a100:2`" : "write it as `2` or `a100:2`",
            diagnostics_);
      } else if (!counts.empty()) {
        const auto gpu = std::ranges::find_if(
            counts, [](const auto& one) { return one.first.starts_with("gpu"); });
        const auto& [card, number] = gpu == counts.end() ? *counts.begin() : *gpu;
        request_.node.family = card;
        request_.node.gpus =
            name == "gpus" ? (number + request_.nodes - 1) / request_.nodes
                           : number * (name == "gpus-per-task" ? request_.tasks_per_node() : 1);
      }
    }
  }

  void read_memory() {
    const Directive* earlier = nullptr;
    request_.node.memory_gib = request_.node.cpu;
    for (const auto& [name, times] : {std::pair("mem", 1.0),
                                      {"mem-per-cpu", request_.node.cpu},
                                      {"mem-per-gpu", static_cast<double>(request_.node.gpus)}}) {
      const Directive* const directive = last_named(directives_, name);
      if (directive == nullptr) {
        continue;
      }
      const std::optional<double> each = parse_memory(*directive->value);
      if (!each) {
        reject(*directive, "give a whole number with K, M, G or T, such as `1536M`", diagnostics_);
      } else if (earlier != nullptr) {
        diagnostics_.add(
            {.code = "bad-directive",
             .message = fmt::format("`--{}` and `--{}` exclude each other", earlier->name, name),
             .span = directive->span,
             .help = "keep one"});
      } else if (*each * times > 0) {
        request_.node.memory_gib = *each * times;
        request_.has_memory = true;
      }
      earlier = directive;
    }
  }

  const Directives& directives_;
  Diagnostics& diagnostics_;
  Request request_;
};

}  // namespace

std::vector<Request> read_requests(const Directives& directives, Diagnostics& diagnostics) {
  std::vector<Directives> components(1);
  for (const Directive& directive : directives) {
    directive.name == "hetjob" ? void(components.emplace_back())
                               : components.back().push_back(directive);
  }
  std::vector<Request> requests;
  std::ranges::transform(
      components, std::back_inserter(requests),
      [&](const Directives& component) { return RequestReader(component, diagnostics).read(); });
  return requests;
}

std::optional<Seconds> read_deadline(const Directives& directives, Diagnostics& diagnostics) {
  const Directive* const directive = last_named(directives, "time");
  const std::optional<Seconds> limit =
      directive == nullptr ? Seconds() : parse_time_limit(*directive->value);
  if (!limit) {
    reject(*directive, "give minutes, `HOURS:MINUTES:SECONDS` or `DAYS-HOURS`", diagnostics);
  }
  return limit > Seconds() ? limit : std::nullopt;
}

bool is_about_resources(const Directive& directive) {
  const Strings names{
      "nodes", "ntasks",        "ntasks-per-node", "cpus-per-task", "cpus-per-gpu", "gres",
      "gpus",  "gpus-per-task", "gpus-per-node",   "mem",           "mem-per-cpu",  "mem-per-gpu",
      "time",  "hetjob"};
  return std::ranges::count(names, directive.name) > 0;
}

}  // namespace ml_task::sbatch
