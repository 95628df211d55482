#pragma once

// What runs on the node. The Python keeps to version 3.6 and to the standard library.

namespace ml_task::remote::programs {

/// Its arguments are the grace period in seconds, `module` or `file`, that name, and then the
/// script's own. parse_debugger_line() reads what it prints.
inline constexpr const char* debugger = R"py(import os, runpy, sys, threading, time
try:
    import debugpy
except ImportError:
    sys.exit("ml_task: %s has no debugpy; add it there with `pip install debugpy`, "
             "or name another interpreter with --python" % sys.executable)
grace, kind, sys.argv = float(sys.argv[1]), sys.argv[2], sys.argv[3:]
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
port = debugpy.listen(("127.0.0.1", 0))[1]
def give_up():
    seen = time.monotonic()
    while time.monotonic() - seen < grace:
        time.sleep(0.2)
        seen = time.monotonic() if debugpy.is_client_connected() else seen
    print("ml_task: no debugger has been attached for %g s, so the script is stopped" % grace, flush=True)
    os._exit(124)
guard = threading.Thread(target=give_up, daemon=True)
guard.is_pydev_daemon_thread = guard.pydev_do_not_trace = True
guard.start()
print("ml_task: debugpy listens on port %d for %s" % (port, os.path.realpath(os.environ["ML_TASK_CODE_DIR"])), flush=True)
debugpy.wait_for_client()
if kind == "module":
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    sys.argv[0] = os.path.realpath(sys.argv[0])
    sys.path[0] = os.path.dirname(sys.argv[0])
    runpy.run_path(sys.argv[0], run_name="__main__")
)py";

/// Keeps a shell on a pseudo-terminal, for one client at a time, which must be the same user. Its
/// argument names an abstract socket, which is seen from outside a container too.
/// shell_frames.hpp describes what passes over that.
inline constexpr const char* shell_keeper =
    R"py(import fcntl, os, pty, select, signal, socket, struct, sys, termios
door = socket.socket(socket.AF_UNIX)
door.bind("\0ml_task-shell-1-%d-%s" % (os.getuid(), sys.argv[1]))
door.listen(4)
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ["TERM"] = "xterm-256color"
    os.execvp("bash", ["bash", "-i"])
os.set_blocking(terminal, False)
client, screen, heard, typed = None, b"", b"", b""
def tell(kind, data):
    global client
    try:
        client and client.sendall(struct.pack(">cH", kind, len(data)) + data)
    except OSError:
        client = None
def show():
    global screen
    try:
        data = os.read(terminal, 16384)
    except OSError:
        return False
    screen = (screen + data)[-16384:]
    tell(b"d", data)
    return bool(data)
print("ml_task: the shell is ready", flush=True)
while True:
    ready, room, _ = select.select([door, terminal] + [client] * bool(client), [terminal] * bool(typed), [], 0.2)
    if room:
        typed = typed[os.write(terminal, typed[:1024]):]
    if terminal in ready:
        show()
    if client in ready:
        try:
            data = client.recv(16384)
        except OSError:
            data = b""
        client, heard = client if data else None, heard + data
        while len(heard) >= 3 and len(heard) >= 3 + struct.unpack(">H", heard[1:3])[0]:
            end = 3 + struct.unpack(">H", heard[1:3])[0]
            kind, data, heard = heard[:1], heard[3:end], heard[end:]
            if kind == b"d":
                typed += data
            elif kind == b"w":
                fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", *map(int, data.split() + [0, 0])))
    if door in ready:
        guest = door.accept()[0]
        if struct.unpack("3i", guest.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1] == os.getuid():
            tell(b"t", b"")
            client, heard = guest, b""
            client.settimeout(30)
            tell(b"d", screen)
        guest = None
    ended, status = os.waitpid(pid, os.WNOHANG)
    if ended:
        for _ in range(64):
            show()
        tell(b"x", b"%d" % (os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)))
        break
)py";

/// Joins its standard streams to that socket. The arguments are the socket's name, how many seconds
/// to wait for it, and the line to print first.
inline constexpr const char* shell_relay = R"py(import os, select, socket, struct, sys, time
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
)py";

/// Bash that sets `python` to an interpreter, also where only the system's own tools have one.
inline constexpr const char* find_python =
    R"sh(python=$(command -v python3 || command -v /usr/libexec/platform-python) ||
  { echo "ml_task: a shell needs python3 on the node" >&2; exit 127; }
)sh";

/// Bash that adds what a script wrote into its copy of the code to its output folder, and replaces
/// nothing there. Uploaded files are dated 2000.
inline constexpr const char* keep_results =
    R"sh([ -z "$ML_TASK_OUTPUT_DIR" ] || (cd "$ML_TASK_CODE_DIR" && find . -name __pycache__ -prune -o ! -type d -newermt 2020-01-01 \
  -exec sh -c 'cp -aln --parents "$@" "$0" 2>/dev/null || cp -an --parents "$@" "$0"' "$ML_TASK_OUTPUT_DIR" {} +)
)sh";

/// Bash that joins its standard streams to the loopback port `$port`, after printing `$mark`. The
/// server may still be starting. At the end of its input it closes only the socket's sending half,
/// and passes on the reply until the server closes. Bash cannot close one half, so on a node
/// without Python the server is not told, and gets half a minute.
inline constexpr const char* port_relay = R"sh(for ((try = 0; try < 50; try++)); do
  { exec 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null && break || sleep 0.2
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
)sh";

}  // namespace ml_task::remote::programs
