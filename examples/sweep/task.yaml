TaskName: fit
Entrypoint: python3 "$ML_TASK_CODE_DIR/fit.py"
UserCodePath: examples/sweep/code/
ImageUrl: python:3.10
ResourceQueueName: cpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: {CPU: 1, Memory: 2}
ActiveDeadlineSeconds: 10m
