// Checking, planning, forecasting and uploading, against the fake back end.

#include "flows/submit/submit.hpp"

#include "flows/submit/forecast.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/gpu_tasks.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

struct FakeSubmit {
  User user;
  FakeBackend backend;
  RecordedEvents events;
  SubmitOptions options;
  QueueFacts& queue = backend.queues.all.front();

  Preparation plan(const std::string& resources, const std::string& more = "") {
    TaskFile file = task_file_with(resources, more);
    return check_and_plan(file, options, backend, events);
  }

  std::string send(const Preparation& preparation, std::optional<std::string> key = std::nullopt) {
    const SendOptions sending{.key = std::move(key),
                              .records = user.home() / "submits",
                              .scope = user.home(),
                              .announce = [](const std::string& /*id*/, bool /*is_new*/) {}};
    return upload_and_send(preparation, sending, backend, events);
  }

  std::string code_key() {
    user.write("code/train.py", "print(1)\n");
    return "UserCodePath: " + (user.home() / "code/").string() + "\nRemoteMountCodePath: /code\n";
  }
};

}  // namespace

TEST_CASE("flows: a file's own mistake is invalid and a rule's objection is a refusal") {
  struct Row {
    const char* what;
    std::string resources;
    std::string more;
    std::function<void(FakeSubmit&)> set_up;
    std::optional<ErrorKind> failure;
    int queue_reads;
  };
  const auto as_it_is = [](FakeSubmit& /*submit*/) {};
  const auto object = [](FakeSubmit& submit) {
    submit.backend.jobs().objections = {{Severity::Error, "unsupported", "", "it cannot"}};
  };
  const auto unlist = [](FakeSubmit& submit) {
    submit.queue.kind = Catalog{.allowlist = Allowlist::NotListed};
  };
  const auto skip_checks = [](FakeSubmit& submit) { submit.options.check = false; };
  const std::vector<Row> rows{
      {"an offered size", offer_of_gpus(2), "", as_it_is, {}, 1},
      {"a wrong type", offer_of_gpus(2), "Priority: high\n", as_it_is, ErrorKind::Invalid, 0},
      {"a secret's placeholder", offer_of_gpus(2),
       "Envs: [{Name: TOKEN, Value: '<secret:TOKEN>', IsPrivate: true}]\n", as_it_is,
       ErrorKind::Invalid, 0},
      {"the back end objects", offer_of_gpus(2), "", object, ErrorKind::Refused, 0},
      {"both", offer_of_gpus(2), "Priority: high\n", object, ErrorKind::Invalid, 0},
      {"a size that is not offered", offer_of_gpus(3), "", as_it_is, ErrorKind::Refused, 1},
      {"the same, unchecked", offer_of_gpus(3), "", skip_checks, {}, 1},
      {"not on the allowlist", offer_of_gpus(2), "", unlist, ErrorKind::Refused, 1},
      {"no such queue", offer_of_gpus(2), "ResourceQueueName: other\n", as_it_is,
       ErrorKind::NotFound, 1},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    FakeSubmit submit;
    row.set_up(submit);
    CHECK(error_kind_of([&] { submit.plan(row.resources, row.more); }) == row.failure);
    CHECK(submit.backend.queues.reads == row.queue_reads);
    CHECK(submit.backend.jobs().summary().empty());
  }
}

TEST_CASE("flows: a named flavor is converted only where that is wanted and possible") {
  struct Row {
    const char* what;
    std::function<void(FakeSubmit&)> set_up;
    bool is_converted;
  };
  const std::vector<Row> rows{
      {"on the allowlist", [](FakeSubmit& /*submit*/) {}, true},
      {"--no-convert", [](FakeSubmit& submit) { submit.options.convert = false; }, false},
      {"not on the allowlist",
       [](FakeSubmit& submit) { submit.queue.kind = Catalog{.allowlist = Allowlist::NotListed}; },
       false},
      {"the back end needs flavors",
       [](FakeSubmit& submit) {
         submit.backend.can.needs_named_flavors = [](const Task& /*task*/) { return true; };
       },
       false},
  };
  const std::string hash_as_given =
      SubmitKey::of("", task_file_with("Flavor: ml.pni2.2gpu").task()).task_hash;
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    FakeSubmit submit;
    row.set_up(submit);
    const Plan plan = submit.plan("Flavor: ml.pni2.2gpu").plan.value();
    CHECK((plan.task.roles.front().spec() != nullptr) == row.is_converted);
    CHECK(plan.key.task_hash == hash_as_given);
  }
}

TEST_CASE("flows: cached facts of a queue may let a task through but never refuse it") {
  FakeSubmit submit;
  submit.options.may_use_cache = true;
  submit.backend.queues.cached = submit.queue;
  submit.backend.queues.cached->offers->pop_back();

  CHECK(submit.plan(offer_of_gpus(1)).plan.has_value());
  CHECK(submit.backend.queues.reads == 0);
  CHECK(submit.plan(offer_of_gpus(8)).plan.has_value());
  CHECK(submit.backend.queues.reads == 1);
}

TEST_CASE("flows: many tasks share one reading of each queue") {
  FakeBackend backend;
  backend.queues.all.push_back(a100_queue("other"));
  Preparer preparer(backend, {});
  for (const char* const queue : {"gpu", "other", "gpu", "other"}) {
    const Task task =
        task_file_with(offer_of_gpus(1), fmt::format("ResourceQueueName: {}\n", queue)).task();
    CHECK(preparer.prepare(task, "key").queue.name == queue);
  }
  CHECK(backend.queues.reads == 2);
}

TEST_CASE("flows: code is uploaded before a create and only if it is needed") {
  FakeSubmit submit;
  const std::string code = submit.code_key();
  const Preparation first = submit.plan(offer_of_gpus(1), code);
  CHECK(submit.backend.store.archives.empty());
  submit.backend.jobs().before(
      "send", 1, [&] { CHECK(submit.backend.store.has(first.plan->task.code_path)); });

  CHECK(submit.send(first, "build-1") == "job1");
  CHECK(submit.send(submit.plan(offer_of_gpus(1), code), "build-1") == "job1");
  CHECK(submit.send(submit.plan(offer_of_gpus(1), code)) == "job2");
  submit.options.code.always_upload = true;
  CHECK(submit.send(submit.plan(offer_of_gpus(1), code)) == "job3");
  CHECK(join(submit.events.uploads, " ") == "sent kept sent");

  download_code(first.plan->task.code_path, submit.user.home() / "back", submit.backend.store);
  CHECK(submit.user.read("back/train.py") == "print(1)\n");
}

TEST_CASE("flows: code that changes after its plan is not uploaded and nothing is created") {
  FakeSubmit submit;
  const Preparation preparation = submit.plan(offer_of_gpus(1), submit.code_key());
  submit.user.write("code/train.py", "print(2)\n");
  CHECK(error_kind_of([&] { submit.send(preparation); }).has_value());
  CHECK(join(submit.events.uploads, " ") == "abandoned");
  CHECK(submit.backend.store.archives.empty());
  CHECK(submit.backend.jobs().summary().empty());
}

TEST_CASE("flows: code that is gone or would overwrite a storage is refused") {
  FakeSubmit submit;
  CHECK(error_kind_of([&] { submit.plan(offer_of_gpus(1), "UserCodePath: store://gone\n"); }) ==
        ErrorKind::Refused);
  CHECK(submit.events.codes.back() == "code-missing");

  const std::string storage = "Storages: [{Type: Tos, Bucket: data, MountPath: /code}]\n";
  CHECK(error_kind_of([&] { submit.plan(offer_of_gpus(1), submit.code_key() + storage); }) ==
        ErrorKind::Refused);
  CHECK(submit.events.codes.back() == "code-on-storage");
}

TEST_CASE("flows: a forecast says when a task starts and what it costs") {
  struct Row {
    const char* what;
    std::string more;
    double gpus_in_use;
    std::optional<bool> starts_now;
    std::optional<double> cost_at_deadline;
    std::string other_queues;
  };
  const std::vector<Row> rows{
      {"there is room", "", 6, true, {}, "other"},
      {"there is none", "", 7, false, {}, "other"},
      {"with a deadline", "ActiveDeadlineSeconds: 2h\n", 0, true, 40, "other"},
      {"and a delay of its exit", "ActiveDeadlineSeconds: 2h\nDelayExitTimeSeconds: 30m\n", 0, true,
       50, "other"},
      {"preemptible", "Preemptible: true\n", 0, {}, {}, ""},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    FakeSubmit submit;
    const Task task = task_file_with(offer_of_gpus(2), row.more).task();
    submit.queue.quota->used.gpus["A100"] = row.gpus_in_use;
    submit.backend.queues.all.push_back(a100_queue("other"));
    const Preparation preparation = prepare_submit(task, submit.backend, {});
    REQUIRE(preparation.plan.has_value());
    const Forecast forecast = forecast_for(task, preparation, {}, submit.backend, submit.events);
    CHECK(forecast.starts_now == row.starts_now);
    CHECK(forecast.reasons_to_wait.empty() == (row.starts_now != false));
    CHECK(forecast.hourly_cost == 20);
    CHECK(forecast.cost_at_deadline == row.cost_at_deadline);
    CHECK(join(forecast.other_queues, " ") == row.other_queues);
  }
}

}  // namespace ml_task::test
