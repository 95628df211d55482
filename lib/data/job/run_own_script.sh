# shellcheck shell=bash
# Runs the user's own batch script, and passes on the signals that `--signal=B:...` sends.
declare task_dir

"$task_dir/command" &
child=$!
# shellcheck disable=SC2064 # each trap needs the present value of `signal`
for signal in USR1 USR2 HUP; do trap "kill -$signal $child" $signal; done
trap 'record stopped; kill -TERM $child' TERM
while wait $child; code=$?; kill -0 $child 2>/dev/null; do :; done
((code <= 128)) || { wait $child 2>/dev/null; again=$?; ((again == 127)) || code=$again; }
echo "$(date +%s%3N) $code worker_0" >"$task_dir/exits/worker_0${SLURM_ARRAY_TASK_ID:+.$SLURM_ARRAY_TASK_ID}"
record end $code "the script exited with code $code"
exit $code
