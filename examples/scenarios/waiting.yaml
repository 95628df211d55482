# One waiting task for each reason to wait. Each is named after what `ml_task why` finds.
#   ml_task mock serve --scenario examples/scenarios/waiting.yaml
Queues:
  - {Id: q-20240701000000-busy1, Name: 视觉训练, Quota: &quota {CPU: 240, Memory: 4000, GPUs: {Tesla-A100-80G: 16}}}
  - {Id: q-20240701000000-scat1, Name: scattered, Quota: *quota, Used: {CPU: 84, Memory: 1470, GPUs: {Tesla-A100-80G: 6}}, IdleMachines: {Tesla-A100-80G: 0}}
  - {Id: q-20240701000000-paus1, Name: paused, Quota: *quota, State: Paused}
  - {Id: q-20240701000000-over1, Name: over, Quota: *quota, Used: {CPU: 252, Memory: 4410, GPUs: {Tesla-A100-80G: 18}}}
  - {Id: q-20240701000000-smal1, Name: small, Quota: {CPU: 60, Memory: 1000, GPUs: {Tesla-A100-80G: 4}}}
  - {Id: q-20240701000000-move1, Name: moved, Quota: {CPU: 30, Memory: 500, GPUs: {Tesla-A100-80G: 2}}, StallsFlavors: true}
Tasks:
  - {Name: 多模态大模型预训练第二阶段, Queue: 视觉训练, Flavor: ml.pni2.14xlarge, Replicas: 3, User: "1000002"}
  - {Name: short-of-quota, Queue: 视觉训练, Flavor: ml.pni2.28xlarge, Priority: 6, Reserved: true}
  - {Name: behind-others, Queue: 视觉训练, Flavor: ml.pni2.3xlarge, Priority: 2}
  - {Name: no-whole-machine, Queue: scattered, Flavor: ml.pni2.28xlarge}
  - {Name: queue-paused, Queue: paused, Flavor: ml.pni2.3xlarge}
  - {Name: queue-over-quota, Queue: over, Flavor: ml.pni2.3xlarge}
  - {Name: never-fits, Queue: small, Flavor: ml.pni2.28xlarge}
  - {Name: old-style, Queue: moved, Flavor: ml.pni2.3xlarge}
