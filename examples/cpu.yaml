# yaml-language-server: $schema=../schemas/task.schema.json
#
# A flexible request for a CPU server. Try it on this machine:
#   ml_task submit -c examples/cpu.yaml --profile local --follow
TaskName: estimate-pi
Entrypoint: |
  echo "task $MLP_TASK_ID has $MLP_WORKER_CPU cores and $MLP_WORKER_MEM MiB"
  for round in 1 2 3; do
    awk -v terms=$((TERMS ** round)) 'BEGIN {
      for (k = 0; k < terms; k++) sum += (k % 2 ? -4 : 4) / (2 * k + 1)
      printf "%7d terms: pi is about %.6f\n", terms, sum
    }'
    sleep 0.3
  done
Envs:
  - Name: TERMS
    Value: 100
ImageUrl: python:3.10
ResourceQueueName: cpu
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    Flavor: custom
    ResourceSpec: # no Family, so a CPU server
      CPU: 2
      Memory: 8 # GiB
ActiveDeadlineSeconds: 10m
