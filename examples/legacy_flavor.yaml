# yaml-language-server: $schema=../schemas/task.schema.json
#
# A named flavor. For an account on the allowlist it is converted to a flexible request, which is
# a little smaller; ml_task shows both. --no-convert sends it as it is.
TaskName: one-gpu-flavor
Entrypoint: echo "$MLP_WORKER_GPU GPU, $MLP_WORKER_CPU cores, $MLP_WORKER_MEM MiB"
ImageUrl: python:3.10
ResourceQueueName: gpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: ml.pni2.3xlarge
ActiveDeadlineSeconds: 1h
