# shellcheck shell=bash
# shellcheck disable=SC2034 # the script that follows uses `python`
# Sets `python` to an interpreter, also where only the system's own tools have one.
# This is part of a task's Entrypoint, and so of its hash. Its text must not change.

python=$(command -v python3 || command -v /usr/libexec/platform-python) ||
  { echo "ml_task: a shell needs python3 on the node" >&2; exit 127; }
