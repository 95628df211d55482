// Adding up what a task needs, and what keeps it from starting.

#include "resources/quota.hpp"

#include "resources/outlook.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"

namespace ml_task::test {

TEST_CASE("resources: demand is the sum of roles times replicas") {
  const std::vector<Role> roles{{"worker", 2, ResourceSpec{"ml.pni2", 13, 234, 1}},
                                {"chief", 1, NamedFlavor{"ml.pni2.14xlarge"}},
                                {"ps", 3, ResourceSpec{"", 2, 8, 0}},
                                {"unknown", 5, NamedFlavor{"ml.typo"}}};
  const Amounts demand = demand_of(roles, sample_catalog());
  CHECK(demand.cpu == 26 + 56 + 6);
  CHECK(demand.memory_gib == 468 + 980 + 24);
  CHECK(demand.gpus_of("A100") == 6);
  CHECK(demand.all_gpus() == 6);
}

TEST_CASE("resources: a shortfall counts nothing as free in a queue that is over its quota") {
  const Quota quota{.total = {10, 100, {{"A100", 4}}}, .used = {4, 0, {{"A100", 6}}}};
  const Amounts demand{8, 100, {{"A100", 1}}};
  CHECK(shortfalls_in_total(demand, quota).empty());
  CHECK(join(shortfalls_in_free(demand, quota), "\n") ==
        "A100 GPUs: needs 1, 0 free, short by 1\ncores: needs 8, 6 free, short by 2");
  CHECK(join(shortfalls_in_total({.memory_gib = 100.5}, quota), "\n") ==
        "memory in GiB: needs 100.5, 100 in the quota, short by 0.5");
}

TEST_CASE("resources: the obstacles to a start come with the most serious first") {
  struct Row {
    const char* what;
    Task task;
    std::function<void(QueueFacts&)> change;
    std::string codes;
    std::string codes_if_preemptible;
  };
  const Task small = task_asking({"ml.pni2", 13, 234, 1});
  const Task whole = task_asking({"ml.pni2", 104, 1872, 8});
  const auto scatter = [](QueueFacts& queue) { queue.idle_machines = {{"A100", 8, 0}}; };
  const std::vector<Row> rows{
      {"room", small, [](QueueFacts&) {}, "", ""},
      {"no quota to read", whole, [](QueueFacts& queue) { queue.quota.reset(); }, "", ""},
      {"too large hides the rest", task_asking({"ml.pni2", 13, 234, 1}, 9),
       [](QueueFacts& queue) { queue.accepts_tasks = false; }, "note:never-fits",
       "note:queue-paused"},
      {"paused and full", small,
       [](QueueFacts& queue) {
         queue.accepts_tasks = false;
         queue.is_over_quota = true;
         queue.quota->used.cpu = 201;
       },
       "note:queue-paused note:queue-over-quota note:short-of-quota", "note:queue-paused"},
      {"scattered cards", whole, scatter, "note:no-whole-machine", ""},
      {"scattered cards do for part of a machine", small, scatter, "", ""},
      {"an idle machine", whole, [](QueueFacts& queue) { queue.idle_machines = {{"A100", 8, 1}}; },
       "", ""},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    QueueFacts queue = sample_catalog();
    row.change(queue);
    CHECK(finding_codes(obstacles_to(row.task.roles, false, queue)) == row.codes);
    CHECK(finding_codes(obstacles_to(row.task.roles, true, queue)) == row.codes_if_preemptible);
  }
}

TEST_CASE("resources: a price is given only if every role has one") {
  std::vector<Role> roles{{"worker", 2, ResourceSpec{"ml.pni2", 13, 234, 1}},
                          {"ps", 3, ResourceSpec{"", 8, 32, 0}}};
  CHECK(price_per_hour(roles, sample_catalog()).value_or(-1) == 2 * 30 + 3 * 4);
  roles.push_back({"chief", 1, ResourceSpec{"ml.pni2", 7, 123, 1}});
  CHECK_FALSE(price_per_hour(roles, sample_catalog()).has_value());
}

}  // namespace ml_task::test
