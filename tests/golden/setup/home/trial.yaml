TaskName: fit
Entrypoint: python fit.py ${depth}
ImageUrl: python:3.10
ResourceQueueName: cpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: {CPU: 2, Memory: 8}
ActiveDeadlineSeconds: 1h
