Name: classifier
ImageUrl: python:3.10
ResourceQueueName: gpu
Flavor: custom
ResourceSpec: {Family: ml.pni2, CPU: 8, Memory: 128, GPUNum: 1}
Replicas: 2
Entrypoint: python -m http.server 8000
Port: 8000
