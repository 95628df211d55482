# Trains on two nodes, and finishes through hangs, crashes, preemptions and time limits.
# docs/long-runs.md explains it. From the top of the checkout, with Debian's python3-torch:
#   ml_task submit -c examples/long_run/task.yaml --follow --profile local
TaskName: long-run
# On Volcengine there is no output folder, so mount one of `Storages` at /mnt/checkpoints.
Entrypoint: >-
  torchrun --nnodes "$MLP_WORKER_NUM" --node_rank "$MLP_ROLE_INDEX" --nproc_per_node 1
  --master_addr "$MLP_WORKER_0_HOST" --master_port "$MLP_WORKER_0_PORT"
  "$ML_TASK_CODE_DIR/train.py" --folder "${ML_TASK_OUTPUT_DIR:-/mnt/checkpoints/$ML_TASK_RUN}"
UserCodePath: examples/long_run/train.py
# Only Debian 12's torchrun needs these: it cannot read its own defaults. No rank has this number.
Envs: [{Name: PET_REDIRECTS, Value: "9:1"}, {Name: PET_TEE, Value: "9:1"}]
ImageUrl: pytorch/pytorch:2.3.1-cuda12.1-cudnn8-runtime
Framework: PyTorchDDP
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec: {CPU: 2, Memory: 8}
ActiveDeadlineSeconds: 2h
RetryOptions:
  EnableRetry: true
  MaxRetryTimes: 5
  IntervalSeconds: 10
  PolicySets: [Failed, InstanceReclaimed, MachineFailure]
Guard:
  StallAfter: 2m
  StartWithin: 10m
  Progress: 'step [0-9]+'
  FailOn: ['loss[=: ]+nan']
  SignalBefore: 5m
  Signal: USR1
  Continue: 10
