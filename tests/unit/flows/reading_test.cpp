// Reading jobs, logs and usage, against the fake back end.

#include "flows/inspect/load.hpp"
#include "flows/inspect/remote.hpp"
#include "flows/jobs/find.hpp"
#include "flows/jobs/log_copy.hpp"
#include "flows/jobs/log_reader.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("flows: an instance is chosen by any of its names or else as the job's leader") {
  struct Row {
    Strings roles;
    std::string name;
    std::string chosen;  ///< empty if there is no such instance
  };
  const std::vector<Row> rows{
      {{"ps", "worker"}, "", "worker_0"},
      {{"worker", "chief"}, "", "chief_0"},
      {{"worker", "head"}, "", "head_0"},
      {{"ps", "eval"}, "", "ps_0"},
      {{"worker"}, "worker_1", "worker_1"},
      {{"worker"}, "WORKER-1", "worker_1"},
      {{"worker"}, "t-1-worker-1", "worker_1"},
      {{"worker"}, "worker_2", ""},
      {{"worker"}, "ps_0", ""},
      {{"worker"}, "worker", ""},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    Job job{.id = "t-1"};
    for (const std::string& role : row.roles) {
      job.roles.push_back({.name = role, .replicas = 2});
    }
    if (row.chosen.empty()) {
      CHECK(error_kind_of([&] { choose_instance(job, row.name); }) == ErrorKind::NotFound);
    } else {
      CHECK(choose_instance(job, row.name).text() == row.chosen);
    }
  }
}

TEST_CASE("flows: a log is reported up to a limit and a partial one is never saved as whole") {
  User user;
  FakeBackend backend;
  RecordedEvents events;
  const Job job = backend.jobs().add("a", Status::Running);
  report_log(job, {}, std::nullopt, backend.logs(), events);
  CHECK(events.notes.size() == 1);

  backend.logs().lines["a"] = {"one", "two", "three"};
  report_log(job, {}, 2, backend.logs(), events);
  CHECK(join(events.log, " ") == "one two");

  const auto format = [](const std::vector<LogLine>& lines) {
    return lines.empty() ? "" : lines.front().text + ';';
  };
  download_logs(job, {}, user.home() / "whole", format, backend.logs());
  CHECK(user.read("whole/a-worker-0.log") == "one;two;three;");

  backend.logs().partial = {"a"};
  CHECK_THROWS_AS(download_logs(job, {}, user.home() / "part", format, backend.logs()), PartialLog);
  CHECK_FALSE(path_exists(user.home() / "part/a-worker-0.log"));
}

TEST_CASE("flows: a name to list by may be a task's id") {
  FakeJobs jobs;
  jobs.add("t-1", Status::Success, "train");
  CHECK(find_jobs({.name_part = "rai"}, jobs).size() == 1);
  CHECK(find_jobs({.name_part = "t-1"}, jobs).size() == 1);
  CHECK(find_jobs({.name_part = "t-2"}, jobs).empty());
  CHECK(find_jobs({.statuses = live_statuses(), .name_part = "t-1"}, jobs).empty());

  FakeCapacity capacity;
  CHECK(queue_id_of("gpu", capacity) == "q-gpu");
  CHECK(queue_id_of("q-deleted", capacity) == "q-deleted");
  CHECK(error_kind_of([&] { queue_id_of("cpu", capacity); }) == ErrorKind::NotFound);
}

TEST_CASE("flows: a login banner is dropped wherever the stream is cut") {
  const std::string stream =
      std::string("Welcome\n") + start_mark + "\noutput\n" + start_mark + '\n';
  for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
    BannerFilter filter;
    std::string output = filter.take(stream.substr(0, cut));
    output += filter.take(stream.substr(cut));
    CHECK(output == std::string("output\n") + start_mark + '\n');
  }
}

TEST_CASE("flows: a smaller request has half as much again as was used") {
  struct Row {
    const char* what;
    std::int64_t gpus;
    std::optional<double> cores_used;
    std::optional<double> peak_memory_gib;
    std::optional<std::pair<double, double>> cores_and_memory;
  };
  const std::vector<Row> rows{
      {"little of both", 0, 2, 9, {{3, 14}}},
      {"a core for each GPU", 4, 0.1, 9, {{4, 14}}},
      {"only memory is known", 0, {}, 9, {{16, 14}}},
      {"most of both", 0, 12, 50, {}},
      {"nothing is known", 0, {}, {}, {}},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    RoleUsage used{.instances = 2,
                   .held = {.cpu = 16, .memory_gib = 64, .gpus = row.gpus},
                   .elapsed = Seconds(100),
                   .peak_memory_gib = row.peak_memory_gib};
    if (row.cores_used) {
      used.cpu_seconds = *row.cores_used * 2 * 100;
      CHECK(cpu_efficiency(used).value() == doctest::Approx(*row.cores_used / 16));
    }
    const std::optional<ResourceSpec> smaller = smaller_request(used);
    REQUIRE(smaller.has_value() == row.cores_and_memory.has_value());
    if (smaller) {
      CHECK(std::pair(smaller->cpu, smaller->memory_gib) == row.cores_and_memory);
    }
  }
}

}  // namespace ml_task::test
