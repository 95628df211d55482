// Times, memory and generic resources as Slurm spells them.

#include "sbatch/values.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("sbatch: a time limit is read in each of its six forms and rounded up to minutes") {
  constexpr std::int64_t refused = -1;
  const std::vector<std::pair<std::string, std::int64_t>> minutes{
      {"30", 30},      {"2:00", 2},        {"2:01", 3},          {"2:00:00", 120},
      {"1-12", 2160},  {"1-0:30", 1470},   {"1-00:00:01", 1441}, {"0", 0},
      {"-1", 0},       {"UNLIMITED", 0},   {"infinite", 0},      {"", refused},
      {"2h", refused}, {"1.5", refused},   {"1:2:3:4", refused}, {"1-", refused},
      {"-5", refused}, {"1-2-3", refused}, {"1::2", refused},    {"99999999999", refused},
  };
  for (const auto& row : minutes) {
    INFO(row.first);
    const std::optional<Seconds> limit = sbatch::parse_time_limit(row.first);
    CHECK((limit ? limit->count() : refused * 60) == row.second * 60);
  }
  CHECK(sbatch::format_time_limit(Seconds(61)) == "00:02:00");
  CHECK(sbatch::format_time_limit(Seconds(86'400 + 3600)) == "1-01:00:00");
  CHECK(sbatch::parse_cpu_time("01:02.500").value_or(0) == 62.5);
  CHECK(sbatch::parse_cpu_time("1-01:00:01").value_or(0) == 90'001);
}

TEST_CASE("sbatch: memory is a whole number and counts in MiB without a unit") {
  constexpr double refused = -1;
  const std::vector<std::pair<std::string, double>> gibibytes{
      {"512", 0.5},      {"1536M", 1.5},  {"64G", 64},      {"64gb", 64},      {"2T", 2048},
      {"1048576K", 1},   {"0", 0},        {"", refused},    {"1.5G", refused}, {"G", refused},
      {"4GiB", refused}, {"4X", refused}, {"-4G", refused},
  };
  for (const auto& row : gibibytes) {
    INFO(row.first);
    CHECK(sbatch::parse_memory(row.first).value_or(refused) == row.second);
  }
  CHECK(sbatch::format_memory(64) == "64G");
  CHECK(sbatch::format_memory(1.0001) == "1025M");
}

TEST_CASE("sbatch: generic resources are counted by name and type") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"gpu", "gpu=1"},
      {"gpu:a100", "gpu:a100=1"},
      {"gpu:a100:2(S:0-1),dcu:4", "dcu=4 gpu:a100=2"},
      {"gpu:2(IDX:0,3),gpu:1", "gpu=3"},
      {"gpu:(null):4", "gpu=4"},
      {"gpu:0", ""},
      {"(null)", ""},
      {"N/A", ""},
  };
  for (const auto& [text, expected] : rows) {
    Strings counts;
    for (const auto& [card, count] : sbatch::parse_gres(text)) {
      counts.push_back(card + '=' + std::to_string(count));
    }
    CHECK(join(counts, " ") == expected);
  }
}

}  // namespace ml_task::test
