# ml_task devbox create -c examples/workloads/devbox.yaml
# A dev box has no deadline: it is billed until you stop it.
Name: notebook
ImageUrl: python:3.10
ResourceQueueName: gpu
Flavor: custom
ResourceSpec: {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
VolumeSize: 100
