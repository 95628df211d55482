# An MPI program on the cores of two nodes
TaskName: cpu-mpi
Entrypoint: |
  cd "$ML_TASK_CODE_DIR"
  mpirun --hostfile "$MLP_MPI_HOSTFILE" --oversubscribe -np $((MLP_WORKER_NUM * ${MLP_WORKER_CPU%.*})) ./solver
UserCodePath: ./
ImageUrl: mpioperator/openmpi:latest
Framework: MPI
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec: {CPU: 30, Memory: 120}
ActiveDeadlineSeconds: 2h
