TaskName: example
Entrypoint: python train.py
ImageUrl: python:3.10
ResourceQueueName: gpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: ml.pni2.3xlarge # one card
ActiveDeadlineSeconds: 1h
