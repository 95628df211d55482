Version: 1
Name: "saved"
File: "code/train.py"
Arguments:
    - "--epochs"
    - "3"
    - "a b"
Image: "python:3.10"
Queue: "gpu"
Gpus: 2
TimeLimit: 2h
Env:
    LR: "007"
SecretEnv:
    - "MINE"
Mounts:
    - "tos://data/set:/data:ro"
