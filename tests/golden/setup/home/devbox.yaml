Name: notebook
ImageUrl: python:3.10
ResourceQueueName: gpu
Flavor: custom
ResourceSpec: {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
VolumeSize: 100
