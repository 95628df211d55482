# The default scenario of ml_task's built-in server.
# Quota and offered combinations are illustrative: a real queue has its own. The flavors' sizes
# come from the vendor's pages and users' reports, and some are inferred from their names.
Version: 1
Allowlisted: true
HistoryLogs: true
FileSystems: [vepfs-cnbj00000000mock]
Queues:
  - Id: q-20240701000000-cpu01
    Name: cpu
    Quota: {CPU: 256, Memory: 1024}
    Offers:
      - {Family: ml.c2i, CPU: 1, Memory: 2}
      - {Family: ml.c2i, CPU: 1.5, Memory: 3}
      - {Family: ml.c2i, CPU: 4, Memory: 8}
      - {Family: ml.c2i, CPU: 8, Memory: 16}
      - &cpu2 {Family: ml.g3i, CPU: 2, Memory: 8}
      - &cpu4 {Family: ml.g3i, CPU: 4, Memory: 16}
      - &cpu8 {Family: ml.g3i, CPU: 8, Memory: 32}
      - {Family: ml.g3i, CPU: 15, Memory: 60}
      - {Family: ml.g3i, CPU: 30, Memory: 120}
      - {Family: ml.g3i, CPU: 60, Memory: 240}
      - {Family: ml.r3i, CPU: 8, Memory: 64}
  - Id: q-20240701000000-gpu01
    Name: gpu
    Quota: {CPU: 448, Memory: 7840, GPUs: {NVIDIA-A800-SXM4-80GB: 16, Tesla-A100-80G: 16}}
    Offers:
      - {Family: ml.hpcpni2l, CPU: 4, Memory: 32, GPUNum: 0}
      - {Family: ml.hpcpni2l, CPU: 13, Memory: 234, GPUNum: 1}
      - {Family: ml.hpcpni2l, CPU: 26, Memory: 468, GPUNum: 2}
      - {Family: ml.hpcpni2l, CPU: 52, Memory: 937, GPUNum: 4}
      - {Family: ml.hpcpni2l, CPU: 105, Memory: 1875, GPUNum: 8, Rdma: 4}
      - &gpu0 {Family: ml.pni2, CPU: 4, Memory: 32, GPUNum: 0}
      - &gpu1s {Family: ml.pni2, CPU: 8, Memory: 128, GPUNum: 1}
      - &gpu1 {Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}
      - &gpu2 {Family: ml.pni2, CPU: 26, Memory: 468, GPUNum: 2}
      - &gpu4 {Family: ml.pni2, CPU: 52, Memory: 937, GPUNum: 4}
      - &gpu8 {Family: ml.pni2, CPU: 105, Memory: 1875, GPUNum: 8}
  - Id: q-20240701000000-mix01
    Name: mixed
    Quota: {CPU: 120, Memory: 1236, GPUs: {Tesla-A100-80G: 4}}
    Offers: [*cpu2, *cpu4, *cpu8, *gpu0, *gpu1s, *gpu1, *gpu2, *gpu4, *gpu8]
Outcomes:
  - {Command: sleep inf, Forever: true, Log: ["This task is simulated: no command is run."]}
  - {NumberedLines: 3, Log: ["This task was simulated: no command was run."]}
Flavors:
  - {Id: ml.g3i.8xlarge, Family: ml.g3i, CPU: 32, Memory: 128}
  - {Id: ml.g3i.12xlarge, Family: ml.g3i, CPU: 48, Memory: 192}
  - {Id: ml.g3i.16xlarge, Family: ml.g3i, CPU: 64, Memory: 256}
  - {Id: ml.g3i.24xlarge, Family: ml.g3i, CPU: 96, Memory: 384}
  - {Id: ml.g3i.48xlarge, Family: ml.g3i, CPU: 192, Memory: 768}
  - {Id: ml.g3a.8xlarge, Family: ml.g3a, CPU: 32, Memory: 128}
  - {Id: ml.g3a.12xlarge, Family: ml.g3a, CPU: 48, Memory: 192}
  - {Id: ml.g3a.16xlarge, Family: ml.g3a, CPU: 64, Memory: 256}
  - {Id: ml.g3a.24xlarge, Family: ml.g3a, CPU: 96, Memory: 384}
  - {Id: ml.g3a.32xlarge, Family: ml.g3a, CPU: 128, Memory: 512}
  - {Id: ml.g3a.48xlarge, Family: ml.g3a, CPU: 192, Memory: 768}
  - {Id: ml.c2i.large, Family: ml.c2i, CPU: 2, Memory: 4}
  - {Id: ml.c1.large, Family: ml.c1, CPU: 2, Memory: 4}
  - {Id: ml.c1e.large, Family: ml.c1e, CPU: 2, Memory: 4}
  - {Id: ml.c1e.xlarge, Family: ml.c1e, CPU: 4, Memory: 8}
  - {Id: ml.c1e.8xlarge, Family: ml.c1e, CPU: 32, Memory: 64}
  - {Id: ml.c1ie.large, Family: ml.c1ie, CPU: 2, Memory: 4}
  - {Id: ml.c1ie.21xlarge, Family: ml.c1ie, CPU: 84, Memory: 168}
  - {Id: ml.g1e.large, Family: ml.g1e, CPU: 2, Memory: 8}
  - {Id: ml.g1e.xlarge, Family: ml.g1e, CPU: 4, Memory: 16}
  - {Id: ml.g1e.2xlarge, Family: ml.g1e, CPU: 8, Memory: 32}
  - {Id: ml.g1e.4xlarge, Family: ml.g1e, CPU: 16, Memory: 64}
  - {Id: ml.g1ie.large, Family: ml.g1ie, CPU: 2, Memory: 8}
  - {Id: ml.g1ie.xlarge, Family: ml.g1ie, CPU: 4, Memory: 16}
  - {Id: ml.g1ie.4xlarge, Family: ml.g1ie, CPU: 16, Memory: 64}
  - {Id: ml.g2a.xlarge, Family: ml.g2a, CPU: 4, Memory: 16}
  - {Id: ml.g3a.large, Family: ml.g3a, CPU: 2, Memory: 8}
  - {Id: ml.g3a.xlarge, Family: ml.g3a, CPU: 4, Memory: 16}
  - {Id: ml.r3i.2xlarge, Family: ml.r3i, CPU: 8, Memory: 64}
  - {Id: ml.r3i.4xlarge, Family: ml.r3i, CPU: 16, Memory: 128}
  - {Id: ml.pni2.3xlarge, Family: ml.pni2, CPU: 14, Memory: 245, GPUNum: 1, GpuType: Tesla-A100-80G}
  - {Id: ml.pni2.7xlarge, Family: ml.pni2, CPU: 28, Memory: 490, GPUNum: 2, GpuType: Tesla-A100-80G}
  - {Id: ml.pni2.14xlarge, Family: ml.pni2, CPU: 56, Memory: 980, GPUNum: 4, GpuType: Tesla-A100-80G}
  - {Id: ml.pni2.28xlarge, Family: ml.pni2, CPU: 112, Memory: 1960, GPUNum: 8, GpuType: Tesla-A100-80G}
  - {Id: ml.hpcpni2.28xlarge, Family: ml.hpcpni2, CPU: 112, Memory: 1960, GPUNum: 8, GpuType: Tesla-A100-80G, Rdma: 4}
  - {Id: ml.pni2l.3xlarge, Family: ml.pni2l, CPU: 14, Memory: 245, GPUNum: 1, GpuType: NVIDIA-A800-SXM4-80GB}
  - {Id: ml.pni2l.7xlarge, Family: ml.pni2l, CPU: 28, Memory: 490, GPUNum: 2, GpuType: NVIDIA-A800-SXM4-80GB}
  - {Id: ml.pni2l.14xlarge, Family: ml.pni2l, CPU: 56, Memory: 980, GPUNum: 4, GpuType: NVIDIA-A800-SXM4-80GB}
  - {Id: ml.pni2l.28xlarge, Family: ml.pni2l, CPU: 112, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-A800-SXM4-80GB}
  - {Id: ml.hpcpni2l.7xlarge, Family: ml.hpcpni2l, CPU: 28, Memory: 490, GPUNum: 2, GpuType: NVIDIA-A800-SXM4-80GB, Rdma: 1}
  - {Id: ml.hpcpni2l.14xlarge, Family: ml.hpcpni2l, CPU: 56, Memory: 980, GPUNum: 4, GpuType: NVIDIA-A800-SXM4-80GB, Rdma: 1}
  - {Id: ml.hpcpni2l.28xlarge, Family: ml.hpcpni2l, CPU: 112, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-A800-SXM4-80GB, Rdma: 4}
  - {Id: ml.pni3ln.4xlarge, Family: ml.pni3ln, CPU: 16, Memory: 224, GPUNum: 1, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.5xlarge, Family: ml.pni3ln, CPU: 20, Memory: 200, GPUNum: 1, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.8xlarge, Family: ml.pni3ln, CPU: 32, Memory: 448, GPUNum: 2, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.11xlarge, Family: ml.pni3ln, CPU: 44, Memory: 440, GPUNum: 2, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.17xlarge, Family: ml.pni3ln, CPU: 68, Memory: 952, GPUNum: 4, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.22xlarge, Family: ml.pni3ln, CPU: 88, Memory: 880, GPUNum: 4, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.35xlarge, Family: ml.pni3ln, CPU: 140, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3ln.45xlarge, Family: ml.pni3ln, CPU: 180, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.hpcpni3ln.45xlarge, Family: ml.hpcpni3ln, CPU: 180, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-H20-SXM5-96GB, Rdma: 4}
  - {Id: ml.pni3l.5xlarge, Family: ml.pni3l, CPU: 22, Memory: 244, GPUNum: 1, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3l.11xlarge, Family: ml.pni3l, CPU: 44, Memory: 488, GPUNum: 2, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3l.22xlarge, Family: ml.pni3l, CPU: 88, Memory: 976, GPUNum: 4, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.pni3l.44xlarge, Family: ml.pni3l, CPU: 176, Memory: 1956, GPUNum: 8, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.gni3cl.5xlarge, Family: ml.gni3cl, CPU: 22, Memory: 120, GPUNum: 1, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cl.11xlarge, Family: ml.gni3cl, CPU: 44, Memory: 240, GPUNum: 2, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cl.22xlarge, Family: ml.gni3cl, CPU: 90, Memory: 480, GPUNum: 4, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cl.45xlarge, Family: ml.gni3cl, CPU: 180, Memory: 960, GPUNum: 8, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cgd.5xlarge, Family: ml.gni3cgd, CPU: 22, Memory: 120, GPUNum: 1, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cgd.11xlarge, Family: ml.gni3cgd, CPU: 44, Memory: 240, GPUNum: 2, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cgd.22xlarge, Family: ml.gni3cgd, CPU: 90, Memory: 480, GPUNum: 4, GpuType: NVIDIA-L20}
  - {Id: ml.gni3cgd.45xlarge, Family: ml.gni3cgd, CPU: 180, Memory: 960, GPUNum: 8, GpuType: NVIDIA-L20}
  - {Id: ml.g1ve.2xlarge, Family: ml.g1ve, CPU: 8, Memory: 32, GPUNum: 1, GpuType: Tesla-V100}
  # These are in use, but their sizes are our guesses.
  - {Id: ml.c1ie.xlarge, Family: ml.c1ie, CPU: 4, Memory: 8}
  - {Id: ml.c1ie.2xlarge, Family: ml.c1ie, CPU: 8, Memory: 16}
  - {Id: ml.g2a.8xlarge, Family: ml.g2a, CPU: 32, Memory: 128}
  - {Id: ml.g2a.16xlarge, Family: ml.g2a, CPU: 64, Memory: 256}
  - {Id: ml.g2a.28xlarge, Family: ml.g2a, CPU: 112, Memory: 448}
  - {Id: ml.g3a.2xlarge, Family: ml.g3a, CPU: 8, Memory: 32}
  - {Id: ml.g1v.2xlarge, Family: ml.g1v, CPU: 8, Memory: 32, GPUNum: 1, GpuType: Tesla-V100}
  - {Id: ml.g1v.8xlarge, Family: ml.g1v, CPU: 32, Memory: 128, GPUNum: 4, GpuType: Tesla-V100}
  - {Id: ml.g1v.22xlarge, Family: ml.g1v, CPU: 88, Memory: 352, GPUNum: 8, GpuType: Tesla-V100}
  - {Id: ml.hpcg1v.21xlarge, Family: ml.hpcg1v, CPU: 84, Memory: 336, GPUNum: 8, GpuType: Tesla-V100}
  - {Id: ml.hpcg1ve.21xlarge, Family: ml.hpcg1ve, CPU: 84, Memory: 336, GPUNum: 8, GpuType: Tesla-V100}
  - {Id: ml.g1tl.8xlarge, Family: ml.g1tl, CPU: 32, Memory: 128, GPUNum: 1, GpuType: Tesla-T4}
  - {Id: ml.gni2.3xlarge, Family: ml.gni2, CPU: 14, Memory: 56, GPUNum: 1, GpuType: NVIDIA-A10}
  - {Id: ml.gni3.3xlarge, Family: ml.gni3, CPU: 12, Memory: 48, GPUNum: 1, GpuType: NVIDIA-L4}
  - {Id: ml.gni3.48xlarge, Family: ml.gni3, CPU: 192, Memory: 768, GPUNum: 8, GpuType: NVIDIA-L4}
  - {Id: ml.hpcpni3l.48xlarge, Family: ml.hpcpni3l, CPU: 192, Memory: 1960, GPUNum: 8, GpuType: NVIDIA-H20-SXM5-96GB}
  - {Id: ml.hpcpni3h.42xlarge, Family: ml.hpcpni3h, CPU: 168, Memory: 1960, GPUNum: 8, GpuType: H100}
  - {Id: ml.xni3.5xlarge, Family: ml.xni3, CPU: 22, Memory: 120, GPUNum: 1, GpuType: RTX-4090D}
  - {Id: ml.xni3c.5xlarge, Family: ml.xni3c, CPU: 22, Memory: 120, GPUNum: 1, GpuType: RTX-4090D}
  - {Id: ml.xni3c.11xlarge, Family: ml.xni3c, CPU: 44, Memory: 240, GPUNum: 2, GpuType: RTX-4090D}
  - {Id: ml.xni3c.22xlarge, Family: ml.xni3c, CPU: 90, Memory: 480, GPUNum: 4, GpuType: RTX-4090D}
  - {Id: ml.xni3c.45xlarge, Family: ml.xni3c, CPU: 180, Memory: 960, GPUNum: 8, GpuType: RTX-4090D}
  - {Id: ml.xni3cl.28xlarge, Family: ml.xni3cl, CPU: 112, Memory: 960, GPUNum: 8, GpuType: RTX-4090D}
