# shellcheck shell=bash
# Defines the questions that a job asks Slurm about itself. Each takes the job's id. The path of squeue
# is kept, since the task's own variables may change PATH.

squeue=$(command -v squeue)
# Prints one field, or nothing if Slurm does not answer.
job_field() { SQUEUE_STATES=all "$squeue" -h -j "$1" -O "$2:40" 2>/dev/null | awk '{ print $1; exit }'; }
# A job that is preempted with a grace time is still RUNNING, and only its steps get TERM.
is_preempted() { [[ $(job_field "$1" PreemptTime) == [0-9]* ]]; }
