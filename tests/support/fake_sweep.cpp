#include "tests/support/fake_sweep.hpp"

#include <algorithm>

namespace ml_task::test {

SendOutcome TimedJobs::send(const Plan& plan) {
  const bool creates =
      fates.empty() || fates.front() == SendFate::Created || fates.front() == SendFate::ReplyLost;
  SendOutcome outcome = FakeJobs::send(plan);
  if (creates) {
    const std::string& id = ids_.emplace_back("job" + std::to_string(ids_.size() + 1));
    at(id).progress = {.status = Status::Running, .launched = now()};
    tasks[id] = plan.task;
    logs_.lines[id] = outputs[plan.task.name];
  }
  const auto is_live = [&](const std::string& id) { return !at(id).progress.has_ended(); };
  max_live = std::max<std::size_t>(max_live, std::ranges::count_if(ids_, is_live));
  return outcome;
}

std::vector<Job> TimedJobs::status(const Strings& ids) {
  for (const std::string& id : ids) {
    Job& job = at(id);
    Progress& progress = job.progress;
    if (progress.status == Status::Running && now() >= *progress.launched + run_time) {
      progress.status = failing.contains(job.name) ? Status::Failed : Status::Success;
      progress.finished = *progress.launched + run_time;
    }
    if (progress.has_ended() && !progress.finished) {
      progress.finished = now();
    }
  }
  return FakeJobs::status(ids);
}

QueueReading OneQueue::read_queue(const Task& /*task*/, const std::string& /*default_queue*/,
                                  Detail /*detail*/) {
  const Shape offer{.size = {.family = "ml.test", .cpu = 4, .memory_gib = 16, .gpus = 1},
                    .gpu_type = "Test",
                    .price_per_hour = 2};
  return {.facts = {.id = "q-1", .offers = Shapes{offer}}};
}

sweep::RunResult FakeSweep::run(const std::string& values) {
  const std::string task = R"(TaskName: example
Entrypoint: echo ${a}
ImageUrl: python:3.10
ResourceQueueName: gpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: {Family: ml.test, CPU: 4, Memory: 16, GPUNum: 1}
)";
  request.task_file = make_source("task.yaml", task + more_keys);
  request.points = sweep::points_of({.parameters = {sweep::parse_parameter("a=" + values)}});
  return sweep::run_sweep(request, site, events);
}

std::string statuses_of(const sweep::Sweep& sweep) {
  std::vector<const sweep::Trial*> trials = sweep.ranking();
  std::ranges::sort(trials, {}, &sweep::Trial::name);
  Strings words;
  for (const sweep::Trial* const trial : trials) {
    words.push_back(trial->status_word());
  }
  return join(words, " ");
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace ml_task::test
