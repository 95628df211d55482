# Runs a script under debugpy, and stops it when no debugger has been attached for a while.
# The arguments are that time in seconds, `module` or `file`, that name, and then the script's own.
# parse_debugger_line() reads what it prints.
# This is part of a task's Entrypoint, and so of its hash. Its text must not change.
# flake8: noqa: E401, E501
# mypy: disable-error-code="import"

import os, runpy, sys, threading, time
try:
    import debugpy
except ImportError:
    sys.exit("ml_task: %s has no debugpy; add it there with `pip install debugpy`, "
             "or name another interpreter with --python" % sys.executable)
grace, kind, sys.argv = float(sys.argv[1]), sys.argv[2], sys.argv[3:]
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
port = debugpy.listen(("127.0.0.1", 0))[1]


def give_up():
    # type: () -> None
    seen = time.monotonic()
    while time.monotonic() - seen < grace:
        time.sleep(0.2)
        seen = time.monotonic() if debugpy.is_client_connected() else seen
    print("ml_task: no debugger has been attached for %g s, so the script is stopped" % grace, flush=True)
    os._exit(124)


guard = threading.Thread(target=give_up, daemon=True)
guard.is_pydev_daemon_thread = guard.pydev_do_not_trace = True  # type: ignore[attr-defined]
guard.start()
print("ml_task: debugpy listens on port %d for %s" % (port, os.path.realpath(os.environ["ML_TASK_CODE_DIR"])), flush=True)
debugpy.wait_for_client()
if kind == "module":
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    sys.argv[0] = os.path.realpath(sys.argv[0])
    sys.path[0] = os.path.dirname(sys.argv[0])
    runpy.run_path(sys.argv[0], run_name="__main__")
