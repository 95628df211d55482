# yaml-language-server: $schema=../schemas/task.schema.json
#
# Uploads a training script and runs it. The path is taken from the current folder, so submit this
# from the top of the repository:
#   ml_task submit -c examples/upload_code.yaml --profile local --follow
TaskName: fit-a-line
UserCodePath: examples/training/ # the slash means the folder's contents
RemoteMountCodePath: /opt/training
Entrypoint: python3 "$ML_TASK_CODE_DIR/train.py" --epochs 8
ImageUrl: python:3.10
ResourceQueueName: cpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: {CPU: 2, Memory: 8}
ActiveDeadlineSeconds: 10m
