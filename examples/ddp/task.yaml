# Two nodes of PyTorch DDP, on any back end. From the top of the checkout, with Debian's python3-torch:
#   ml_task submit -c examples/ddp/task.yaml --follow --profile local
TaskName: ddp
Entrypoint: /usr/bin/python3 "$ML_TASK_CODE_DIR/train.py"
UserCodePath: examples/ddp/train.py
ImageUrl: pytorch/pytorch:2.3.1-cuda12.1-cudnn8-runtime
Framework: PyTorchDDP
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec: {CPU: 2, Memory: 8}
ActiveDeadlineSeconds: 10m
