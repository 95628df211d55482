# shellcheck shell=bash
# shellcheck disable=SC2034 # the parts that are filled in use these variables
# The body of the job.sh that wraps a user's own batch script. It follows the directives.

task_dir=$SLURM_SUBMIT_DIR
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}
element=$job${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
exit_file=$task_dir/exits/worker_0${SLURM_ARRAY_TASK_ID:+.$SLURM_ARRAY_TASK_ID}
@FIND_OUTPUT@
@CLAIM@
@ASK_SLURM@
@FORGET_SECRETS@
record start "$SLURMD_NODENAME"
# The job has been requeued, so its earlier try no longer counts.
if read -r _ code _ 2>/dev/null <"$exit_file"; then record withdraw "$code"; rm -f "$exit_file"; fi
ln -s "$(readlink /proc/$$/fd/1)" "$task_dir/logs/worker_0.log" 2>/dev/null
[[ ! $task_dir/logs/worker_0.log -ef /proc/$$/fd/1 ]] || record log "$(stat -L -c %s /proc/$$/fd/1)"
@UNPACK_CODE@
@ENTER_CODE@
printf '%s\n' @COMMAND@ >"$task_dir/command.$SLURM_JOB_ID" && chmod +x "$task_dir/command.$SLURM_JOB_ID" &&
  mv "$task_dir/command.$SLURM_JOB_ID" "$task_dir/command"
export SLURM_SUBMIT_DIR=$PWD MLP_TASK_ID=$job
@ENVIRONMENT@
@RUN_OWN_SCRIPT@
