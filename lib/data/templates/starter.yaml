# `ml_task validate FILE` checks this file, and `ml_task schema --markdown` lists every key.
TaskName: @NAME@
Description: ""
# The shell text that each instance runs.
Entrypoint: @ENTRYPOINT@
ImageUrl: @IMAGE@

# `dir/` uploads a folder's contents, and `dir` the folder itself.
UserCodePath: ""
RemoteMountCodePath: /root/code

# - {Name: LR, Value: 1e-4}; for a secret, submit with --secret-env NAME.
Envs: []
# - {Type: TosFuse, Bucket: my-data, MountPath: /data}
Storages: []

# Empty: the profile's DefaultQueue, or the account's only queue.
ResourceQueueName: ""
# Custom, PyTorchDDP, MPI, TensorFlowPS or Ray.
Framework: Custom
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    # A named flavor. An account on the allowlist may instead write:
    #   Flavor: custom
    #   ResourceSpec: {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
    Flavor: @FLAVOR@

# The task is stopped after this long.
ActiveDeadlineSeconds: 12h
