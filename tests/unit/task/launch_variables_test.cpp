// The variables that each instance gets, and which instances run the command.

#include "task/launch_variables.hpp"

#include "tests/support/documents.hpp"

namespace ml_task::test {

TEST_CASE("task: an instance gets the variables of its framework") {
  struct Row {
    Framework framework;
    Variables expected;
  };
  Launch launch{.roles = {{"scheduler", 1, 0.5, 0, {{"s", 9}}},
                          {"worker", 2.5, 8, 4, {{"w0", 10}, {"w1", 11}}}}};
  for (const Row& row : std::vector<Row>{
           {Framework::Custom,
            {{"MLP_ROLE", "WORKER"},
             {"MLP_ROLE_INDEX", "1"},
             {"MLP_HOST", "w1"},
             {"MLP_WORKER_NUM", "2"},
             {"MLP_WORKER_CPU", "2.5"},
             {"MLP_WORKER_GPU", "4"},
             {"MLP_SCHEDULER_MEM", "512"},
             {"MLP_WORKER_0_PRIMARY_HOST", "w0"},
             {"MLP_WORKER_1_PORT", "11"},
             {"MLP_WORKER_ALL_HOSTS", "w0,w1"},
             {"RANK", ""}}},
           {Framework::PyTorchDDP,
            {{"MASTER_ADDR", "w0"}, {"MASTER_PORT", "10"}, {"WORLD_SIZE", "2"}, {"RANK", "1"}}},
           {Framework::Horovod, {{"MLP_MPI_HOSTS", "w0:4,w1:4"}, {"MLP_MPI_NP", "8"}}},
           {Framework::TensorFlowPS,
            {{"TF_CONFIG", R"({"cluster":{"scheduler":["s:9"],"worker":["w0:10","w1:11"]},)"
                           R"("environment":"cloud","task":{"type":"worker","index":1}})"}}},
           {Framework::BytePS,
            {{"DMLC_PS_ROOT_URI", "s"},
             {"DMLC_PS_ROOT_PORT", "9"},
             {"DMLC_NUM_SERVER", "0"},
             {"DMLC_NUM_WORKER", "2"},
             {"DMLC_ROLE", "worker"},
             {"DMLC_WORKER_ID", "1"}}}}) {
    launch.framework = row.framework;
    Variables variables = launch_variables(launch, launch.roles[1], 1);
    for (const auto& variable : row.expected) {
      INFO(variable.first);
      CHECK(variables[variable.first] == variable.second);
    }
  }
  launch.roles[1].gpus = 0;
  CHECK(mpi_hostfile(launch) == "w0 slots=1\nw1 slots=1\n");
}

TEST_CASE("task: a framework says who runs the command and who is waited for") {
  struct Row {
    Framework framework;
    std::string role;
    std::size_t index;
    bool runs;
    bool decides;
  };
  for (const Row& row : std::vector<Row>{{Framework::Custom, "ps", 1, true, true},
                                         {Framework::MPI, "worker", 0, true, true},
                                         {Framework::MPI, "worker", 1, false, false},
                                         {Framework::Ray, "head", 0, true, true},
                                         {Framework::Ray, "worker", 0, false, false},
                                         {Framework::TensorFlowPS, "ps", 0, true, false},
                                         {Framework::TensorFlowPS, "chief", 0, true, true},
                                         {Framework::MXNet, "server", 0, true, false}}) {
    INFO(name_of(framework_names, row.framework) << ' ' << row.role << ' ' << row.index);
    CHECK(runs_command(row.framework, row.role, row.index) == row.runs);
    CHECK(decides_success(row.framework, row.role, row.index) == row.decides);
  }
}

}  // namespace ml_task::test
