# shellcheck shell=bash
# The body of the job.sh that wraps a user's own batch script. It follows the directives.

task_dir=$SLURM_SUBMIT_DIR
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}
@CLAIM@
@FORGET_SECRETS@
record start "$SLURMD_NODENAME"
ln -s "$(readlink /proc/$$/fd/1)" "$task_dir/logs/worker_0.log" 2>/dev/null
@UNPACK_CODE@
@ENTER_CODE@
printf '%s\n' @COMMAND@ >"$task_dir/command.$SLURM_JOB_ID" && chmod +x "$task_dir/command.$SLURM_JOB_ID" &&
  mv "$task_dir/command.$SLURM_JOB_ID" "$task_dir/command"
export SLURM_SUBMIT_DIR=$PWD MLP_TASK_ID=$job
@ENVIRONMENT@
@RUN_OWN_SCRIPT@
