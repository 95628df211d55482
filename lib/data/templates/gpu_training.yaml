# PyTorch training on GPUs, over one node or several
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
