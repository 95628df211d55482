# yaml-language-server: $schema=../schemas/task.schema.json
#
# Two machines of eight GPUs each. CPU and Memory must be a combination that the queue offers;
# if they are not, ml_task shows the nearest ones.
TaskName: two-node-training
# A real task would run torchrun, where this one only prints the command.
Entrypoint: |
  echo torchrun --nnodes "$MLP_WORKER_NUM" --node_rank "$MLP_ROLE_INDEX" \
    --nproc_per_node "$MLP_WORKER_GPU" --master_addr "$MLP_WORKER_0_HOST" \
    --master_port "$MLP_WORKER_0_PORT" train.py
ImageUrl: pytorch/pytorch:2.4.0-cuda12.1-cudnn9-runtime
ResourceQueueName: gpu
Framework: PyTorchDDP
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec:
      Family: ml.hpcpni2l
      CPU: 105
      Memory: 1875
      GPUNum: 8
ActiveDeadlineSeconds: 36h
RetryOptions:
  EnableRetry: true
  MaxRetryTimes: 3
  IntervalSeconds: 2m
  PolicySets: [MachineFailure]
