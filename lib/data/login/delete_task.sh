# shellcheck shell=bash
# Deletes a task's folder, but keeps its output if there is any. A link stands for another task's output.

: delete
folder=$(readlink jobs/@ID@) || exit 0
folder=tasks/${folder##*/}
[[ ! -f $folder/resumed_by ]] || while read -r other; do
  other=$(readlink "tasks/$other/id") || continue
  echo "task $other has resumed it, and uses its output folder; delete that task first" >&2
  exit 1
done <"$folder/resumed_by"
if [[ -d $folder/output && ! -L $folder/output ]]; then
  rmdir "$folder/output" 2>/dev/null || { mkdir -p kept && mv -T "$folder/output" kept/@ID@; } || exit
fi
rm -rf "$folder" jobs/@ID@
