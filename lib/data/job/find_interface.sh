# shellcheck shell=bash
# shellcheck disable=SC2168,SC2034 # it goes inside a function, which uses `interface`
# Sets `interface` to the network interface that leads to another node of the job. These lines go
# inside a function.
declare host ml_task_nodes

  local peer=${host[0]} interface
  [[ $SLURMD_NODENAME != "${ml_task_nodes%% *}" ]] || peer=${host[${#host[@]} - 1]}
  interface=$(PATH=$PATH:/usr/sbin:/sbin ip -o route get "$(getent ahostsv4 "$peer" | awk '{ print $1; exit }')" 2>/dev/null |
    sed -n 's/.* dev \([^ ]*\).*/\1/p')
