# shellcheck shell=bash
# The command of the task that `doctor --live` runs. It prints a word for each thing that has worked.

trap 'sleep 2; echo saved; exit 0' TERM
test -e "$ML_TASK_CODE_DIR/marker" || exit 3
echo "started as $MLP_TASK_ID"
sleep 600 &
wait
