# Joins its standard streams to the socket of shell_keeper.py. The arguments are the socket's name,
# how many seconds to wait for it, and the line to print first.

import os
import select
import socket
import struct
import sys
import time

link, give_up = socket.socket(socket.AF_UNIX), time.monotonic() + float(sys.argv[2])
while link.connect_ex("\0ml_task-shell-1-%d-%s" % (os.getuid(), sys.argv[1])):
    if time.monotonic() > give_up:
        sys.exit("it keeps no shell")
    time.sleep(0.1)
if struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1] != os.getuid():
    sys.exit("the shell there is another user's")
print(sys.argv[3], flush=True)
while True:
    for source in select.select([0, link.fileno()], [], [])[0]:
        data = os.read(source, 16384)
        if not data:
            sys.exit()
        while data:
            data = data[os.write(1 if source else link.fileno(), data):]
