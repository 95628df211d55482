// The resource rules for a Slurm partition.

#include "resources/nodes.hpp"

#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"

namespace ml_task::test {

TEST_CASE("resources: a partition refuses what its nodes could never run") {
  struct Row {
    Task task;
    std::string codes;
    std::string help;
  };
  Task too_long = task_asking({"", 1, 1, 0});
  too_long.deadline = Seconds(7201);
  Task just_in_time = too_long;
  just_in_time.deadline = Seconds(7200);
  const std::vector<Row> rows{
      {task_asking({"gpu", 32, 256, 4}, 2), "", ""},
      {task_asking({"gpu:a100", 8, 8, 1}), "", ""},
      {task_asking({"ml.pni2", 8, 8, 1}), "", ""},
      {task_asking({"", 32, 128, 0}, 3), "", ""},
      {task_asking({"gpu", 8, 8, 1}, 3), "error:too-few-nodes", "to 2 or less"},
      {task_asking({"gpu", 40, 8, 5}), "error:no-node-fits",
       "fits:\nResourceSpec: {Family: \"gpu\", CPU: 32, Memory: 8, GPUNum: 4}"},
      {task_asking({"", 64, 256, 0}), "error:no-node-fits",
       "{CPU: 32, Memory: 256}\nResourceSpec: {CPU: 64, Memory: 128}"},
      {task_asking({"gpu:a10", 8, 8, 1}), "error:no-such-card", "to `gpu:a100`"},
      {task_asking({"dcu", 8, 8, 1}), "error:no-such-card", "or use the partition `long`"},
      {task_of_flavor("small"), "note:converted", "`Flavors`"},
      {task_of_flavor("smal"), "error:no-size", "it is like `small`"},
      {just_in_time, "", ""},
      {too_long, "error:over-time-limit", "7200`, or use the partition `long`"},
  };
  for (const Row& row : rows) {
    INFO(first_role_size(row.task));
    const Findings findings = fit_to_nodes(row.task, {}, true, sample_partition()).findings;
    CHECK(finding_codes(findings) == row.codes);
    if (!findings.empty()) {
      CHECK_HAS(findings.front().help, row.help);
    }
  }
  CHECK(fit_to_nodes(too_long, {}, false, sample_partition()).findings.empty());
}

TEST_CASE("resources: on a partition cards come with their share of a node") {
  struct Row {
    Task task;
    SizeRequest request;
    std::optional<double> cores_per_card;
    std::string result;
  };
  const Task unsized = task_of_flavor(unsized_flavor);
  const Task two_cards = task_asking({"gpu", 5, 20, 2});
  Task script = two_cards;
  script.framework = Framework::Slurm;
  script.entrypoint = "#!/bin/bash\n";
  const std::vector<Row> rows{
      {unsized, {.gpus = 1}, {}, "gpu 8/64/1"},
      {unsized, {.gpus = 3, .memory_gib = 10}, {}, "gpu 24/10/3"},
      {unsized, {.gpus = 5}, {}, "gpu 1/2/5"},
      {unsized, {.cpu = 6}, {}, " 6/2/0"},
      {task_of_flavor("small"), {.memory_gib = 9}, {}, " 4/9/0"},
      {two_cards, {.gpus = 2}, {}, "gpu 5/20/2"},
      {two_cards, {.gpus = 0}, {}, " 5/20/0"},
      {two_cards, {}, 6, "gpu 12/20/2"},
      {two_cards, {.cpu = 3}, 6, "gpu 3/20/2"},
      {script, {}, 6, "gpu 5/20/2"},
  };
  for (const Row& row : rows) {
    INFO("row " << &row - rows.data());
    QueueFacts queue = sample_partition();
    std::get<Nodes>(queue.kind).cores_per_card = row.cores_per_card;
    CHECK(first_role_size(fit_to_nodes(row.task, row.request, false, queue).task) == row.result);
  }
}

TEST_CASE("resources: a task without a deadline is told of the partition's default") {
  QueueFacts queue = sample_partition();
  std::get<Nodes>(queue.kind).default_time = Seconds(3600);
  queue.accepts_tasks = false;
  CHECK(finding_codes(fit_to_nodes(task_asking({"", 1, 1, 0}), {}, true, queue).findings) ==
        "note:default-time warning:queue-paused");
}

TEST_CASE("resources: a partition's example sizes are its nodes and their shares") {
  Strings sizes;
  for (const Shape& shape : shares_of(*sample_partition().nodes())) {
    sizes.push_back(size_summary(shape.size));
    CHECK(shape.gpu_type == (shape.size.gpus > 0 ? "gpu" : ""));
  }
  CHECK(
      join(sizes, ",") ==
      " 32/256/0,gpu:a100 8/64/1,gpu:a100 16/128/2,gpu:a100 24/192/3,gpu:a100 32/256/4, 64/128/0");
}

}  // namespace ml_task::test
