// `import`, `sbatch` and ready tasks.

#include "tests/support/cluster.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

constexpr const char* job_script = R"(#!/bin/bash
#SBATCH -J demo -N2 --ntasks-per-node 2   # two on each
#SBATCH --mem=2G --time=5
#SBATCH -o out-%j.txt
echo "rate $LR on $SLURM_NNODES nodes"
srun bash -c 'echo task $SLURM_PROCID of $SLURM_NTASKS' | sort
)";

}  // namespace

TEST_CASE("import reads public batch scripts as Slurm does") {
  const std::optional<Path> folder = shared_file_or_skip("data/sbatch");
  if (!folder) {
    return;
  }
  User user;
  const Json scripts = Json::parse(*read_file(*folder / "expected.json"))["scripts"];
  // Slurm refuses these for a cause that is mended, or that lies with the one cluster.
  const std::map<std::string, std::string> mended{{"03.sh", "first line"},
                                                  {"23.sh", "Windows line ends"},
                                                  {"13.sh", "`--array`"},
                                                  {"24.sh", "`--container-mounts`"},
                                                  {"28.sh", ""}};
  const std::map<std::string, std::string> traps{{"11.sh", "with its `=`"},
                                                 {"18.sh", "after the first command"},
                                                 {"19.sh", "expands neither"},
                                                 {"26.sh", "minutes and seconds"}};
  for (const auto& [name, expected] : scripts.items()) {
    INFO(name);
    const Result result = user.run({"import", *folder / name, "-o", "json"});
    CHECK_EXIT(result, expected["accepted_held"] == true || mended.contains(name) ? 0 : 2);
    CHECK_HAS(result.err,
              find_variable(mended, name).value_or(find_variable(traps, name).value_or("")));
    if (expected["accepted_held"] == false) {
      continue;
    }
    CHECK_EXIT(user.shell("ml_task import $1 | ml_task validate -", {*folder / name}), 0);
    const Json task = result.json();
    const Json& job = expected["job"];
    const JsonView spec = JsonView(task["TaskRoleSpecs"][0])["ResourceSpec"];
    const int nodes = std::stoi(job["nodes"].get<std::string>());
    const std::string gres = job["gres"].value("per_node", job["gres"].value("per_job", "0"));
    const int gpus = std::stoi(split(gres, ':').back());
    const int cores = job["cpus_per_gpu"].is_null() ? job["cpus"].get<int>() / nodes
                                                    : gpus * job["cpus_per_gpu"].get<int>();
    const std::map<std::string, int> times{{"node", 1}, {"cpu", cores}, {"gpu", gpus}};
    CHECK(task["TaskRoleSpecs"][0]["RoleReplicas"] == nodes);
    CHECK(spec["CPU"].number() == cores);
    CHECK(spec["GPUNum"].integer().value_or(0) == gpus);
    CHECK(gres.starts_with(spec["Family"].text()));
    if (job["memory"]["mib"] > 0) {
      CHECK(*spec["Memory"].number() == doctest::Approx(job["memory"]["mib"].get<double>() / 1024 *
                                                        times.at(job["memory"]["per"]))
                                            .epsilon(0.001));
    }
    if (task.contains("ActiveDeadlineSeconds") &&
        name != "29.sh") {  // Slurm shows its first component
      CHECK(task["ActiveDeadlineSeconds"] == 60 * job["time_limit_minutes"].get<int>());
    } else {
      CHECK(job["time_limit_minutes"] >= 3 * 24 * 60);  // the partition's own
    }
    if (name != "29.sh") {
      CHECK(job["partition"].get<std::string>().starts_with(
          task.value("ResourceQueueName", "normal")));
    }
  }
}

TEST_CASE("sbatch runs a script on this machine with Slurm's variables and the caller's") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  user.environment["LR"] = "1e-3";
  const Result result = user.run(
      {"sbatch", user.write("job.sh", job_script), "--partition", "cpu", "--parsable", "--wait"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "no place for `--output`");
  const std::string id(trim(result.out));
  CHECK(user.run({"logs", id, "-i", "worker_1"}).out ==
        "rate 1e-3 on 2 nodes\ntask 2 of 4\ntask 3 of 4\n");

  const Result python = user.run({"sbatch",
                                  user.write("job.py",
                                             "#!/usr/bin/env python3\n#SBATCH -N 2 -p cpu\nimport "
                                             "os\nprint(os.environ['SLURM_NODEID'])\nexit(4)"),
                                  "--follow", "--all-instances"});
  CHECK_EXIT(python, 10);
  CHECK(python.out.ends_with(" 0\n"));
  CHECK_HAS(user.run({"sbatch", user.write("array.sh", "#!/bin/sh\n#SBATCH -a 1-3\ntrue")}).err,
            "sweep run");
}

TEST_CASE("sbatch takes the vendor's flags on Volcengine") {
  User user;
  const MockServer server(user);
  user.write("job.sh", job_script);
  user.write("extra.yaml", "Storages: [{Type: TosFuse, Bucket: data, MountPath: /data}]");
  const Strings command{"sbatch", "--nodes", "1",  "--gpus",     "2",          "--time", "1-0",
                        "-q",     gpu_queue, "-c", "extra.yaml", "--priority", "6",      "job.sh"};
  CHECK_HAS(user.run(command).err, "names no image");
  CHECK_EXIT(user.run(command + Strings{"--image", "python:3.10"}), 0);
  const Json request = server.creates().at(0);
  CHECK(request["ResourceConfig"]["Roles"][0]["Resource"]["FlexibleResourceClaim"]["GpuCount"] ==
        2);
  CHECK(request["ResourceConfig"]["MaxRuntimeSeconds"] == 86400);
  CHECK_HAS(request["StorageConfig"].dump(), "/data");
  CHECK_HAS(user.run({"top", user.task_ids()[0]}).err, "publishes no API");
  CHECK_HAS(user.run({"usage", user.task_ids()[0]}).out, "unknown");
  CHECK_EXIT(user.run({"fetch", user.task_ids()[0]}), 3);
}

TEST_CASE("slurm: sbatch keeps a script's own directives") {
  NEEDS_CLUSTER();
  SlurmUser user;
  user.environment["LR"] = "1e-3";
  const Result result = user.run(
      {"sbatch",
       user.write("job.sh", replace_all(job_script, "--time=5", "--time=5 --nodelist=gpu2,dcu1")),
       "--follow"});
  CHECK_EXIT(result, 0);
  const std::string id = result.task_id();
  const std::string output =
      "rate 1e-3 on 2 nodes\ntask 0 of 4\ntask 1 of 4\ntask 2 of 4\ntask 3 of 4\n";
  CHECK(user.read("out-" + id + ".txt") == output);
  CHECK(result.out.ends_with("\n\n" + output));
  CHECK(user.slurm_says(id, "NodeList") == "dcu1,gpu2");
  CHECK_HAS(user.run({"sbatch", "job.sh", "--mem", "512G"}).err, "Memory: 490");

  SlurmUser remote(Reach::OverSsh);
  remote.environment["LR"] = "9";
  const Result array = remote.run(
      {"sbatch",
       remote.write(
           "array.sh",
           "#!/bin/sh\n#SBATCH -a 1-3 -o /dev/null\nexit $((SLURM_ARRAY_TASK_ID == 2 ? $LR : 0))"),
       "--wait"});
  CHECK_EXIT(array, 10);
  CHECK_HAS(array.err, "exited with code 9");
}

TEST_CASE("template lists ready tasks that are valid and the user's own") {
  User user;
  user.write(".config/ml_task/templates/我的.yaml", "# Ours\n" + task_running("true"));
  const Json templates = user.run({"template", "--list", "-o", "json"}).json();
  CHECK(templates.size() == 4);
  CHECK(templates.back()["Summary"] == "Ours");
  for (const Json& one : templates) {
    CHECK_EXIT(user.shell("ml_task template $1 | ml_task validate --strict -", {one["Name"]}), 0);
  }
}

}  // namespace ml_task::test
