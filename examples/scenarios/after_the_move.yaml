# An account just after flexible resources were switched on, which lowers quota a little.
#   ml_task mock serve --scenario examples/scenarios/after_the_move.yaml
#   ml_task queue audit gpu examples/legacy_flavor.yaml
Queues:
  # It had 224 cores and 3920 GiB, which two whole machines of the old size filled exactly.
  - {Id: q-20240701000000-gpu01, Name: gpu, Quota: &lowered {CPU: 210, Memory: 3750, GPUs: {Tesla-A100-80G: 16}}, StallsFlavors: true}
  - {Id: q-20240701000000-full1, Name: full, Quota: *lowered, Used: {CPU: 224, Memory: 3920, GPUs: {Tesla-A100-80G: 16}}}
  # Its only CPU combination is far smaller than the CPU flavors that old files name.
  - Id: q-20240701000000-mix01
    Name: mixed
    Quota: *lowered
    Offers:
      - {Family: ml.g3i, CPU: 2, Memory: 8}
      - {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
Tasks:
  - {Name: stuck, Queue: gpu, Flavor: ml.pni2.7xlarge}
  - {Name: stuck-too, Queue: gpu, Flavor: ml.pni2.3xlarge, User: "1000002"}
  - {Name: too-large, Queue: gpu, Flavor: ml.pni2.28xlarge, Replicas: 3}
