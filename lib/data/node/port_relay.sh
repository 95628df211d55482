# shellcheck shell=bash
# Joins its standard streams to the loopback port `port`, after printing `mark`. The server may
# still be starting. At the end of its input it closes only the socket's sending half, and passes on
# the reply until the server closes. Bash cannot close one half, so on a node without Python the
# server is not told, and gets half a minute.
declare port mark

for ((try = 0; try < 50; try++)); do
  { exec 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null && break
  sleep 0.2
done
((try < 50)) || { echo "nothing listens there" >&2; exit 1; }
echo "$mark"
exec 4<&0
cat <&3 2>/dev/null &
reader=$!
{
  cat <&4 >&3
  for python in python3 /usr/libexec/platform-python; do
    "$python" -ISc 'import socket; socket.socket(fileno=3).shutdown(socket.SHUT_WR)' && exit
  done
  for ((second = 0; second < 30; second++)); do sleep 1; done
  kill $reader
} >/dev/null 2>&1 &
trap 'kill $(jobs -p) 2>/dev/null' EXIT
wait $reader
exit 0
