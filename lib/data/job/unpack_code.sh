# shellcheck shell=bash
# Unpacks the task's code, unless an earlier try has: a retry keeps what that try left there.
declare task_dir

[[ -d $task_dir/code ]] || (
  cd "$task_dir" && new=$(mktemp -d code.XXXXXX) && tar -xzpf ../../@ARCHIVE@ -C "$new" --no-same-owner &&
    { mv -T "$new" code 2>/dev/null || rm -rf "$new"; }
) || { record end 1 "its code could not be unpacked"; rm -f "$task_dir/secrets"; exit 1; }
