# yaml-language-server: $schema=../schemas/task.schema.json
#
# A parameter server on a CPU machine, and two workers with a GPU each. The task succeeds when the
# workers do, and the parameter server is then stopped.
TaskName: parameter-server
Entrypoint: |
  echo "$MLP_ROLE $MLP_ROLE_INDEX sees $TF_CONFIG"
  if [ "$MLP_ROLE" = PS ]; then sleep infinity; fi
ImageUrl: tensorflow/tensorflow:2.16.1-gpu
ResourceQueueName: mixed
Framework: TensorFlowPS
TaskRoleSpecs:
  - RoleName: ps
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: {CPU: 4, Memory: 16}
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec: {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
ActiveDeadlineSeconds: 2h
