#include "cli/commands/files/ready_tasks.hpp"

#include <algorithm>

#include "config/locations.hpp"
#include "document/source.hpp"
#include "util/text.hpp"

namespace ml_task::cli {
namespace {

constexpr const char* gpu_training = R"(# PyTorch training on GPUs, over one node or several
TaskName: gpu-training
Entrypoint: |
  cd "$ML_TASK_CODE_DIR"
  torchrun --nnodes "$MLP_WORKER_NUM" --node_rank "$MLP_ROLE_INDEX" --nproc_per_node "$MLP_WORKER_GPU" \
    --master_addr "$MASTER_ADDR" --master_port "$MASTER_PORT" train.py
UserCodePath: ./
ImageUrl: pytorch/pytorch:2.3.1-cuda12.1-cudnn8-runtime
Framework: PyTorchDDP
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: ml.pni2.3xlarge # or submit with --gpus N
ActiveDeadlineSeconds: 12h
)";

constexpr const char* cpu_mpi = R"(# An MPI program on the cores of two nodes
TaskName: cpu-mpi
Entrypoint: |
  cd "$ML_TASK_CODE_DIR"
  mpirun --hostfile "$MLP_MPI_HOSTFILE" --oversubscribe -np $((MLP_WORKER_NUM * ${MLP_WORKER_CPU%.*})) ./solver
UserCodePath: ./
ImageUrl: mpioperator/openmpi:latest
Framework: MPI
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec: {CPU: 30, Memory: 120}
ActiveDeadlineSeconds: 2h
)";

constexpr const char* debug_run =
    R"(# A ten-minute run on one GPU, to see that the environment works
TaskName: debug-run
Entrypoint: |
  hostname
  nvidia-smi || hy-smi
  python3 -c 'import torch; print(torch.__version__, torch.cuda.is_available())'
ImageUrl: pytorch/pytorch:2.3.1-cuda12.1-cudnn8-runtime
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: ml.pni2.3xlarge
ActiveDeadlineSeconds: 10m
)";

}  // namespace

std::string ReadyTask::summary() const {
  return text.starts_with('#')
             ? std::string(trim(std::string_view(text).substr(1, text.find('\n') - 1)))
             : "";
}

std::vector<ReadyTask> ready_tasks(const Variables& environment) {
  std::vector<ReadyTask> tasks{
      {"cpu-mpi", cpu_mpi}, {"debug-run", debug_run}, {"gpu-training", gpu_training}};
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(
           config_file(environment).parent_path() / "templates", ignored)) {
    if (const Path& path = entry.path();
        path.extension() == ".yaml" || path.extension() == ".yml") {
      std::erase_if(tasks, [&](const ReadyTask& task) { return task.name == path.stem(); });
      tasks.push_back({path.stem(), read_source(path)->text, true});
    }
  }
  std::ranges::sort(tasks, {}, &ReadyTask::name);
  return tasks;
}

}  // namespace ml_task::cli
