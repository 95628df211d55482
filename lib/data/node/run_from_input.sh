# shellcheck shell=bash
# Runs a command on a dev box, and stops it when the connection closes. The command comes as a line
# of base64 on the input, since it holds secrets and arguments are public. Its output goes through a
# file, since a process that it leaves behind would keep the connection open.

read -r command
output=$(mktemp) || exit
trap 'rm "$output"' EXIT
set -m
(eval "$(base64 -d <<<"$command")") </dev/null >"$output" 2>&1 &
group=$!
set +m
exec 3<&0
{ cat <&3; kill -- -$group; } >/dev/null 2>&1 &
tail -n +1 -f -s 0.1 --pid=$group "$output"
wait $group
