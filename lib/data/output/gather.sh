# shellcheck shell=bash
# Adds what a task wrote elsewhere to its output folder, and prints where that will be kept, unless
# it is empty. It copies files only where the file system has no hard links.
declare output kept

@SET_FOLDERS@
take() {
  # shellcheck disable=SC2016 # the inner shell expands them
  mkdir -p "$output/$2" && (cd "$1" && xargs -0 sh -c \
    'cp -alf --parents "$@" "$0" 2>/dev/null || cp -a --remove-destination --parents "$@" "$0"' "$output/$2")
}
@COLLECT@
# A task that resumes a run leaves its output with the run's first task.
[[ ! -L $output ]] || kept=$(readlink -f "$output")
echo @START_MARK@
[[ ! -d $output || -z $(ls -A "$output/") ]] || printf %s "$kept"
