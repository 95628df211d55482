TaskName: "shell-1226-075451"
Description: ""
Entrypoint: |
    # ml_task: a shell, version 1
    python=$(command -v python3 || command -v /usr/libexec/platform-python) ||
      { echo "ml_task: a shell needs python3 on the node" >&2; exit 127; }
    cd "${ML_TASK_OUTPUT_DIR:-.}" || exit
    "$python" -c 'import fcntl, os, pty, select, signal, socket, struct, sys, termios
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
    ' "$MLP_TASK_ID"
Tags: []
UserCodePath: ""
RemoteMountCodePath: ""
Envs: []
ResourceQueueID: "q-20240701000000-cpu01"
Framework: "Custom"
TaskRoleSpecs:
    - RoleName: "worker"
      RoleReplicas: 1
      Flavor: "custom"
      ResourceSpec:
          Family: "ml.c2i"
          CPU: 1.000
          Memory: 2.000
          GPUNum: 0
ActiveDeadlineSeconds: 600
EnableTensorBoard: false
Storages: []
ImageUrl: "none"
