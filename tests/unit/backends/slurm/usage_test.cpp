#include "backends/slurm/usage.hpp"

#include "tests/support/user.hpp"

namespace ml_task::slurm {

TEST_CASE("slurm: usage is the job's CPU time and its largest step's memory") {
  const std::string printed =
      "7|8|100|01:02.500|cpu=8,mem=16G,node=2||2|\n"
      "7.batch|4|100|00:00.500|cpu=4|1|1|1073741824\n"
      "7.0|8|99|01:02.000|cpu=8|4|2|1536M\n"
      "70.0|8|99|01:02.000|cpu=8|1|1|99G\n";
  Job job{.id = "7", .progress = {.status = Status::Success}, .roles = {{"worker"}}};
  const RoleUsage use = parse_usage(job, printed).at(0);
  CHECK(use.instances == 2);
  CHECK(use.held == ResourceSpec{"", 4, 8});
  CHECK(use.elapsed == Seconds(100));
  CHECK(use.cpu_seconds == 62.5);
  CHECK(use.peak_memory_gib == 3.0);

  job.progress.status = Status::Running;
  CHECK_FALSE(parse_usage(job, printed).at(0).cpu_seconds);
}

TEST_CASE("slurm: each role has its own usage and zero means not sampled") {
  const Job job{.id = "7", .progress = {.status = Status::Failed}, .roles = {{"ps"}, {"worker"}}};
  const std::vector<RoleUsage> uses =
      parse_usage(job, "7+0|1|5|00:00:00|||1|\n7+0.0|1|5|||1|1|0\n7+1|1|5|1-00:00:01|||1|\n");
  CHECK_FALSE(uses.at(0).cpu_seconds);
  CHECK_FALSE(uses.at(0).peak_memory_gib);
  CHECK(uses.at(1).cpu_seconds == 86'401.0);
}

}  // namespace ml_task::slurm
