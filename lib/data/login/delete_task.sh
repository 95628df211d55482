# shellcheck shell=bash
# Deletes a task's folder, but keeps its output if there is any.

: delete
folder=$(readlink jobs/@ID@) || exit 0
folder=tasks/${folder##*/}
[[ ! -d $folder/output ]] || rmdir "$folder/output" 2>/dev/null || { mkdir -p kept && mv -T "$folder/output" kept/@ID@; } || exit
rm -rf "$folder" jobs/@ID@
