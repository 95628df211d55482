// Making a task of a batch script.

#include "sbatch/import.hpp"

#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"
#include "tests/unit/sbatch/sample_script.hpp"

namespace ml_task::test {
namespace {

Task imported(SampleScript& script) {
  return sbatch::portable_task(script.source, script.directives, script.diagnostics);
}

}  // namespace

TEST_CASE("sbatch: a script is repaired as Slurm needs it") {
  struct Row {
    std::string given;
    std::string repaired;
    std::size_t warnings;
  };
  const std::vector<Row> rows{
      {"#!/bin/sh\nls\n", "#!/bin/sh\nls\n", 0},
      {"#!/bin/sh\r\nls\r\n", "#!/bin/sh\nls\n", 1},
      {"ls\r\n", "#!/bin/bash\nls\n", 2},
      {"# mine\n#!/bin/zsh\nls\n", "#!/bin/zsh\n# mine\nls\n", 1},
      {"cat <<E\n#!/bin/zsh\nE\n", "#!/bin/bash\ncat <<E\n#!/bin/zsh\nE\n", 1},
  };
  for (const Row& row : rows) {
    Diagnostics diagnostics;
    CHECK(sbatch::repair_script(make_source("job", row.given), diagnostics)->text == row.repaired);
    CHECK(diagnostics.count(Severity::Warning) == row.warnings);
    CHECK_FALSE(diagnostics.has_errors());
  }
  for (const std::string& text : {std::string(" \n"), std::string("#!a\0b", 5)}) {
    Diagnostics diagnostics;
    sbatch::repair_script(make_source("job", text), diagnostics);
    CHECK(diagnostics.has_errors());
  }
}

TEST_CASE("sbatch: an imported task carries the script's settings") {
  SampleScript script(
      "#SBATCH -J bert --comment=first -p gpu -t 90 --mem=8G --gres=gpu:2 --requeue\n"
      "#SBATCH --container-image='nvcr.io#nvidia/pytorch' -D '/my data' --export=ALL,A=1,B=x=y\n"
      "python train.py");
  const Task task = imported(script);
  CHECK(script.codes() == "");
  CHECK(task.name == "bert");
  CHECK(task.description == "first");
  CHECK(task.queue_name == "gpu");
  CHECK(task.deadline.value_or(Seconds()).count() == 5400);
  CHECK(first_role_size(task) == "gpu 1/8/2");
  CHECK(task.retry.enabled);
  CHECK(task.image_url == "nvcr.io/nvidia/pytorch");
  CHECK((task.envs == std::vector<EnvVar>{{"A", "1"}, {"B", "x=y"}}));
  CHECK(task.entrypoint.starts_with("cd '/my data' || exit\n"));
  CHECK(task.entrypoint.ends_with("\npython train.py\n"));

  SampleScript bare(
      "#SBATCH -p q-123 -t 0 --mem=1G\n#SBATCH hetjob\n#SBATCH -N3 --mem=2G\nsrun ls");
  const Task other = imported(bare);
  CHECK(other.name == "train");
  CHECK(other.queue_id == "q-123");
  CHECK(other.queue_name == "");
  CHECK_FALSE(other.deadline.has_value());
  CHECK(other.roles.at(1).name == "part1");
  CHECK(other.roles.at(1).replicas == 3);
}

TEST_CASE("sbatch: importing drops no directive silently") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"--mem=1G --parsable --no-requeue", ""},
      {"-c4", "warning:memory-guessed"},
      {"--mem=1G --array=1-4", "warning:not-imported"},
      {"--mem=1G --qos=high", "warning:not-imported"},
      {"--mem=1G -p a,b", "warning:not-imported"},
      {"--mem=1G --export=LIST=a,b", "warning:not-imported"},
      {"--mem=1G -N2", "warning:several-nodes"},
      {"--mem=1G --site-plugin-zz", "warning:unknown-directive warning:not-imported"},
      {"--mem=1G --partiton=gpu", "error:unknown-directive"},
      {"--mem=1G --gpus-per=1 --qos=high", "error:unknown-directive warning:not-imported"},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    SampleScript script("#SBATCH " + row.first + "\nls");
    imported(script);
    CHECK(script.codes() == row.second);
  }
}

TEST_CASE("sbatch: without srun only the first of several nodes runs the script") {
  const std::string guard = "WORKER0 ] || exit 0";
  SampleScript one_node("ls");
  SampleScript without_srun("#SBATCH -N2\nls");
  SampleScript with_srun("#SBATCH -N2\nsrun ls");
  CHECK_LACKS(imported(one_node).entrypoint, guard);
  CHECK_HAS(imported(without_srun).entrypoint, guard);
  CHECK_LACKS(imported(with_srun).entrypoint, guard);
}

TEST_CASE("sbatch: a script for another interpreter is kept whole in a here-document") {
  Diagnostics diagnostics;
  const SourcePtr script = make_source("job", "#!/usr/bin/python3\nEND_OF_SCRIPT\n");
  CHECK_HAS(sbatch::portable_task(script, {}, diagnostics).entrypoint,
            "<<'END_OF_SCRIPT_'\n#!/usr/bin/python3\nEND_OF_SCRIPT\nEND_OF_SCRIPT_\n");
}

TEST_CASE("sbatch: a native task claims only what the script is sure to need") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"-N2 -c4 --mem=8G", "2 x  4/8/0"},
      {"-n64 --mem=8G", "1 x  1/1/0"},
      {"-N2 -c4 -p a,b", "1 x  1/1/0"},
      {"-N2 -c4 hetjob -N1", "1 x  1/1/0"},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    SampleScript script("#SBATCH " + row.first + "\nls");
    const Task task = sbatch::native_task(script.source, script.directives, script.diagnostics);
    CHECK(is_batch_script(task));
    CHECK(task.entrypoint == script.source->text);
    REQUIRE(task.roles.size() == 1);
    CHECK(std::to_string(task.roles[0].replicas) + " x " + first_role_size(task) == row.second);
  }
}

TEST_CASE("sbatch: only variables that the script reads and that suit another machine are passed") {
  const Variables environment{{"DATA_PATH", "/data"}, {"HF_TOKEN", "hf_madeUpForTheTest"},
                              {"HOME", "/home/me"},   {"LD_LIBRARY_PATH", "/lib"},
                              {"PYTHONPATH", "/py"},  {"SLURM_CONF", "/etc"},
                              {"UNUSED", "1"}};
  const std::vector<EnvVar> passed = sbatch::variables_read_by(
      "run $DATA_PATH ${HF_TOKEN} $HOME $LD_LIBRARY_PATH $PYTHONPATH $SLURM_CONF $UNUSED_TOO",
      environment);
  CHECK((passed == std::vector<EnvVar>{{"DATA_PATH", "/data", false},
                                       {"HF_TOKEN", "hf_madeUpForTheTest", true}}));
}

}  // namespace ml_task::test
