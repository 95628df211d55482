Name: train
RuntimeConfig:
  Image: {Type: Public, Url: "python:3.10"}
  Framework: PyTorch
  Command: python train.py
ResourceConfig:
  ResourceQueueId: q-20240701000000-gpu01
  NumaAffinity: strict
  Roles:
    - Name: worker
      Replicas: 2
      Resource: {Type: Preset, InstanceTypeId: ml.pni2.3xlarge, ZoneId: cn-beijing-b}
