# shellcheck shell=bash
# Prints the records of the folders `jobs/ID` that are named on its input, one a line. A file that is
# there but cannot be read gives a line `jobs/ID/unreadable:FILE: REASON`, or `jobs/ID/foreign:...` if
# the folder is another user's. parse_records() reads what it prints.

{
  { problems=$(sed 's|.*|&/record\n&/state|' | LC_ALL=C xargs -r grep -aH '' 2>&1 >&3); } 3>&1
  printf '%s\n' "$problems" | sed '/^$/d; /No such file or directory$/d' | while read -r who file reason; do
    [[ $who == grep: && $file == jobs/*/*: ]] || { echo "$who $file $reason" >&2; exit 1; }
    folder=${file%/*} kind=unreadable
    [[ ! -d $folder || -O $folder ]] || kind=foreign
    echo "$folder/$kind:$file $reason"
  done
}
