// Searching a queue's sizes: the nearest offers, conversion, and picking a size from flags.

#include "resources/offers.hpp"

#include "resources/sizing.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"

namespace ml_task::test {

TEST_CASE("resources: the nearest offers keep the family and GPU count and would pass") {
  const std::vector<std::pair<ResourceSpec, Strings>> rows{
      {{"ml.pni2", 14, 245, 1}, {"ml.pni2 13/234/1", "ml.pni2 7/123/1"}},
      {{"ml.pni2", 6, 100, 1}, {"ml.pni2 7/123/1", "ml.pni2 13/234/1"}},
      {{"ml.pni2", 56, 980, 4}, {"ml.pni2 26/468/2"}},
      {{"", 7, 30, 0}, {" 8/32/0", " 2/8/0", " 30/100/0"}},
      // The queue offers an L20, but has no quota of it.
      {{"ml.gni3", 22, 121, 1}, {"ml.pni2 7/123/1", "ml.pni2 13/234/1"}},
  };
  for (const auto& row : rows) {
    INFO(size_summary(row.first));
    Strings found;
    for (const ResourceSpec& offer : nearest_offers(row.first, sample_catalog())) {
      found.push_back(size_summary(offer));
      CHECK(find_offer(offer, sample_catalog()) != nullptr);
    }
    CHECK(join(found, ", ") == join(row.second, ", "));
  }
}

TEST_CASE("resources: a converted flavor never grows and keeps at least half") {
  const std::vector<std::pair<ResourceSpec, std::string>> rows{
      {{"ml.pni2", 13, 234, 1}, "ml.pni2 13/234/1"},
      {{"ml.pni2", 13, 233, 1}, "ml.pni2 7/123/1"},
      {{"ml.pni2", 26, 468, 1}, "ml.pni2 13/234/1"},
      {{"ml.pni2", 27, 468, 1}, "none"},
      {{"ml.pni2", 26, 470, 1}, "none"},
      {{"ml.pni2", 26, 468, 3}, "none"},
      {{"ml.r3i", 8, 64, 0}, "ml.g3i 8/32/0"},
      {{"ml.g3i", 7, 30, 0}, "none"},
  };
  for (const auto& row : rows) {
    INFO(size_summary(row.first));
    const std::optional<ResourceSpec> spec = convert_flavor({.size = row.first}, sample_catalog());
    CHECK((spec ? size_summary(*spec) : "none") == row.second);
  }
}

TEST_CASE("resources: size flags pick the smallest size that covers them") {
  struct Row {
    const char* what;
    Task task;
    SizeRequest request;
    bool is_flexible;
    std::string result;
  };
  const Task cpu_task = task_asking({"", 2, 8, 0});
  const Task gpu_task = task_of_flavor("ml.pni2.3xlarge");
  const std::vector<Row> rows{
      {"one GPU", cpu_task, {.gpus = 1}, true, "ml.pni2 7/123/1"},
      {"one GPU with more cores", cpu_task, {.gpus = 1, .cpu = 8}, true, "ml.pni2 13/234/1"},
      {"the next GPU count", cpu_task, {.gpus = 3}, true, "ml.pni2 104/1872/8"},
      {"the role keeps its GPU", gpu_task, {.memory_gib = 200}, true, "ml.pni2 13/234/1"},
      {"a card without quota is passed over", gpu_task, {.cpu = 20}, true, "ml.pni2 26/468/2"},
      {"a CPU server beats a smaller GPU machine", cpu_task, {.cpu = 3}, true, "ml.g3i 8/32/0"},
      {"the GPUs are given up", gpu_task, {.gpus = 0}, true, "ml.g3i 2/8/0"},
      {"a named flavor", cpu_task, {.gpus = 2}, false, "ml.pni2.14xlarge"},
      {"cores alone never buy GPUs", cpu_task, {.cpu = 40}, true, "error:no-size"},
      {"too many GPUs", cpu_task, {.gpus = 9}, true, "error:no-size"},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    Task task = row.task;
    const Findings findings = resize(task, row.request, row.is_flexible, sample_catalog());
    CHECK((has_errors(findings) ? finding_codes(findings) : first_role_size(task)) == row.result);
  }
}

TEST_CASE("resources: of several roles only the workers are sized") {
  Task task{.roles = {{.name = "ps", .resources = NamedFlavor{"ml.g3i.2xlarge"}},
                      {.name = "worker", .resources = NamedFlavor{"ml.g3i.2xlarge"}}}};
  CHECK(finding_codes(resize(task, {.gpus = 1}, false, sample_catalog())) == "note:sized");
  CHECK(task.roles[0].flavor()->id == "ml.g3i.2xlarge");
  CHECK(task.roles[1].flavor()->id == "ml.pni2.3xlarge");

  task.roles[1].name = "chief";
  CHECK(finding_codes(resize(task, {.gpus = 1}, false, sample_catalog())) == "error:no-size");
}

TEST_CASE("resources: a size that cannot be picked says why") {
  Task task = task_asking({"", 2, 8, 0});
  CHECK_HAS(resize(task, {.cpu = 40}, true, sample_catalog()).at(0).message, "at least 40 cores");
  CHECK_HAS(resize(task, {.cpu = 1}, true, QueueFacts()).at(0).help, "--queue");
}

TEST_CASE("resources: sizes are filtered by GPUs and family and then sorted") {
  const std::vector<std::pair<ShapeFilter, Strings>> rows{
      {{.gpus = 1}, {"ml.pni2 7/123/1", "ml.pni2 13/234/1", "ml.gni3 22/120/1"}},
      {{.gpus = 0}, {"ml.c3i 30/100/0", "ml.g3i 2/8/0", "ml.g3i 8/32/0", "ml.pni2 4/16/0"}},
      {{.family = "g3i"}, {"ml.g3i 2/8/0", "ml.g3i 8/32/0"}},
      {{.gpus = 2, .family = "ml.pni2"}, {"ml.pni2 26/468/2"}},
      {{.family = "pni"}, {}},
  };
  for (const auto& [filter, expected] : rows) {
    Strings found;
    for (const Shape& shape : filter_shapes(*sample_catalog().offers, filter)) {
      found.push_back(size_summary(shape.size));
    }
    CHECK(join(found, ", ") == join(expected, ", "));
  }
}

}  // namespace ml_task::test
