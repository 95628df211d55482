# shellcheck shell=bash
# Adds what a script wrote into its copy of the code to its output folder, and replaces nothing
# there. Uploaded files are dated 2000, so anything newer is a result.
# This is part of a task's Entrypoint, and so of its hash. Its text must not change.

[ -z "$ML_TASK_OUTPUT_DIR" ] || (cd "$ML_TASK_CODE_DIR" && find . -name __pycache__ -prune -o ! -type d -newermt 2020-01-01 \
  -exec sh -c 'cp -aln --parents "$@" "$0" 2>/dev/null || cp -an --parents "$@" "$0"' "$ML_TASK_OUTPUT_DIR" {} +)
