# A ten-minute run on one GPU, to see that the environment works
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
