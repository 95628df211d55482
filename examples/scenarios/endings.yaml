# One task for each way to end badly. Each is named after what `ml_task why` finds. A task that you
# submit under one of these names ends in the same way; any other runs until it is stopped.
#   ml_task mock serve --scenario examples/scenarios/endings.yaml
Outcomes:
  - {Name: out-of-memory, RunFor: 0, Cause: OutOfMemory}
  - {Name: out-of-gpu-memory, RunFor: 0, ExitCode: 1, Log: ["RuntimeError: CUDA out of memory."]}
  - {Name: command-failed, RunFor: 0, ExitCode: 127, Log: ["bash: pyhton: command not found"]}
  - {Name: preempted, RunFor: 0, Cause: Reclaimed}
  - {Name: machine-failure, RunFor: 0, Cause: MachineFailure}
  - {Forever: true}
Tasks:
  - {Name: out-of-memory, Queue: gpu, Flavor: ml.pni2.3xlarge}
  - {Name: out-of-gpu-memory, Queue: gpu, Flavor: ml.pni2.3xlarge}
  - {Name: command-failed, Queue: gpu, Flavor: ml.pni2.3xlarge}
  - {Name: preempted, Queue: gpu, Flavor: ml.pni2.3xlarge}
  - {Name: machine-failure, Queue: gpu, Flavor: ml.pni2.3xlarge}
