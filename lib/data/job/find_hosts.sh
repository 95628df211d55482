# shellcheck shell=bash
# Exports the nodes' names and addresses, in the order of the instances.
declare -a node_lists

nodes=$(for list in "${node_lists[@]}"; do scontrol show hostnames "$list"; done)
hosts=$(sinfo -h -N -a -n "${nodes//$'\n'/,}" -o '%N %o' | awk -v nodes="${nodes//$'\n'/ }" \
  '{ at[$1] = $2 } END { n = split(nodes, name); for (i = 1; i <= n; i++) print (name[i] in at) ? at[name[i]] : name[i] }')
export ml_task_nodes=${nodes//$'\n'/ } ml_task_hosts=${hosts//$'\n'/ }
