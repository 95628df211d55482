# The server of every transcript. A task's name decides how it goes, and none depends on time.
Outcomes:
  - {Name: fails, StartAfter: 0, RunFor: 0, ExitCode: 1, Log: ["RuntimeError: CUDA out of memory."]}
  - {Name: stays, StartAfter: 0, RunFor: 0, Forever: true, Log: [started]}
  - {Command: fit.py 1, StartAfter: 0, RunFor: 0, Log: [loss=0.9, loss=0.5]}
  - {Command: fit.py 2, StartAfter: 0, RunFor: 0, Log: [loss=0.8, loss=0.25]}
  - {Command: fit.py 3, StartAfter: 0, RunFor: 0, ExitCode: 1, Log: [diverged]}
  - {StartAfter: 0, RunFor: 0, NumberedLines: 3}
Queues:
  - Id: q-20240701000000-cpu01
    Name: cpu
    Quota: {CPU: 256, Memory: 1024}
    Offers:
      - {Family: ml.c2i, CPU: 1, Memory: 2}
      - {Family: ml.g3i, CPU: 2, Memory: 8}
      - {Family: ml.g3i, CPU: 8, Memory: 32}
  - Id: q-20240701000000-gpu01
    Name: gpu
    Quota: &quota {CPU: 210, Memory: 3750, GPUs: {Tesla-A100-80G: 16}}
    Offers: &offers
      - {Family: ml.pni2, CPU: 8, Memory: 128, GPUNum: 1}
      - {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
      - {Family: ml.pni2, CPU: 26, Memory: 468, GPUNum: 2}
      - {Family: ml.pni2, CPU: 105, Memory: 1875, GPUNum: 8}
  - {Id: q-20240701000000-full1, Name: full, Quota: *quota, Used: *quota, Offers: *offers}
  - {Id: q-20240701000000-move1, Name: moved, Quota: *quota, Offers: *offers, StallsFlavors: true}
