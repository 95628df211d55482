# shellcheck shell=bash
# shellcheck disable=SC2034 # the parts that are filled in use these variables
# The body of a task's job.sh, which follows the directives. Slurm runs it with no arguments: it then
# claims the folder, and supervises the instances. With arguments, it runs one instance.
declare ml_task_hosts

task_dir=$SLURM_SUBMIT_DIR
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
command=@COMMAND@
@FIND_OUTPUT@
read -ra host <<<"$ml_task_hosts"

@RUN_INSTANCE@

@RUNNER@

@BE_AN_INSTANCE@

@START_ROLES@

cd "$task_dir" || exit
@CLAIM@
@UNPACK_CODE@

# shellcheck disable=SC2238 # `command` is the name of a file
printf '%s\n' "$command" >command
node_lists=(@NODE_LISTS@)
@FIND_HOSTS@
@WRITE_HOSTFILE@

leader=@LEADER@ in_batch_shell=@IN_BATCH_SHELL@
deadline=@DEADLINE@ time_limit=@TIME_LIMIT@ signal_before=@SIGNAL_BEFORE@ continuations=@CONTINUATIONS@
retries=@RETRIES@ retries_failures=@RETRIES_FAILURES@ keeps_nodes=@KEEPS_NODES@ interval=@INTERVAL@
@ASK_SLURM@
@COUNT_TRIES@
@TRACK_TIME@
@SUPERVISE@
