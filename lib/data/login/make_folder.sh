# shellcheck shell=bash
# Makes a task's folder, unless it has a job already. printf is part of the shell, so no other user
# sees its arguments. The time in the record is the cluster's.

[[ -L @FOLDER@/id ]] || (
  mkdir -p jobs @FOLDER@/{logs,exits} && cd @FOLDER@ || exit
  { @MAKE_OUTPUT@
  } && printf %s @JOB_SCRIPT@ >job.sh && umask 077 && @WRITE_SECRETS@
  printf '{"User":"%s","Created":%s,%s\n' "$(id -un)" "$(date +%s%3N)" @RECORD@ >record
) || exit
