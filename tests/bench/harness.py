"""What the benchmarks share: a scratch home, servers on loopback, and timing."""

import json
import os
import socket
import ssl
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
Sample = Callable[[], float]
numbers = count()


def run(command: str) -> str:
    """Runs bash in the scratch home, and fails if it does."""
    done = subprocess.run(["bash", "-euc", command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command[:200]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def quick(command: str, runs: int = 30, prepare: str = "") -> Sample:
    """The median seconds of a short command, with no shell in the figure."""
    def sample() -> float:
        options = ["--prepare", prepare] if prepare else []
        subprocess.run(["hyperfine", "-N", "--warmup=2", f"--runs={runs}", "--export-json=times",
                        *options, command], check=True, capture_output=True)
        return float(json.loads(Path("times").read_text())["results"][0]["median"])
    return sample


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost(command: str) -> Cost:
    """Of one run of a longer command, in which `{n}` is a number that is never the same."""
    began = time.perf_counter()
    run("command time -o peak -f %M " + command.replace("{n}", str(next(numbers))) + " >/dev/null")
    return Cost(time.perf_counter() - began, int(Path("peak").read_text()) * 1024 / 1e6)


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def report(work: str, result: str) -> None:
    print(f"| {work} | {result} |", flush=True)


def compare(work: str, ours: Sample, theirs: Sample, rounds: int = 5, faster: bool = True) -> None:
    """Takes turns, so that the machine's moods strike both alike."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    ratios = [other / own if faster else own / other for own, other in pairs]
    own, other = (statistics.median(side) * 1000 for side in zip(*pairs))
    report(work, f"{spread(ratios)} times {'as fast' if faster else 'the time'}; "
                 f"{own:,.1f} ms against {other:,.1f}")


@contextmanager
def server(scenario: str = "", state: str = "", trace: Path | None = None) -> Iterator[dict[str, str]]:
    """The built-in server, with a vast queue `q`. Yields its variables, now set."""
    name = "servers/" + (state or f"server{next(numbers)}")
    Path("scenario.yaml").write_text(
        scenario + ("" if "Outcomes" in scenario else "\nOutcomes: [{StartAfter: 0, RunFor: 0}]")
        + "\nQueues: [{Id: q-20240701000000-bench, Name: q, Quota: {CPU: 9000000, Memory: 9000000}}]")
    variables = Path(f"{name}.env")
    variables.unlink(missing_ok=True)
    with subprocess.Popen(["ml_task", "mock", "serve", "--scenario", "scenario.yaml", "--state", name,
                           "--env-file", variables, "--log-level", "error",
                           *(["--trace", str(trace)] if trace else [])]) as process:
        try:
            while not variables.exists() and process.poll() is None:
                time.sleep(0.02)
            settings = dict(line.split("=", 1) for line in run(f". ./{variables}; env").splitlines()
                            if line.startswith(("VOLC_", "ML_TASK_")))
            os.environ.update(settings)
            yield settings
        finally:
            process.terminate()


class Front:
    """Stands before the server, with or without TLS, and keeps the last request."""

    def __init__(self, is_secure: bool) -> None:
        self.last_request = b""
        self.behind = int(os.environ["ML_TASK_ENDPOINT"].rsplit(":", 1)[1])
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http{'s' * is_secure}://127.0.0.1:{self.listener.getsockname()[1]}"
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if is_secure else None
        if self.tls:
            run("openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 "
                "-subj /CN=bench -addext subjectAltName=IP:127.0.0.1")
            self.tls.load_cert_chain("cert.pem", "key.pem")
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            threading.Thread(target=self.serve, args=self.listener.accept()[:1], daemon=True).start()

    def serve(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client = self.tls.wrap_socket(client, server_side=True) if self.tls else client
        with client, socket.create_connection(("127.0.0.1", self.behind)) as behind:
            while request := read_message(client):
                self.last_request = request
                behind.sendall(request)
                client.sendall(read_message(behind))


def read_message(source: socket.socket) -> bytes:
    """One HTTP message that states its length; nothing at the end."""
    message = b""
    while block := source.recv(65536):
        message += block
        head, end, body = message.partition(b"\r\n\r\n")
        if end and len(body) >= int(head.lower().split(b"content-length:")[1].split()[0]):
            return message
    return b""
