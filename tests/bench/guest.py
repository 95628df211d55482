"""What each kind of work takes from a rate limit that a team shares, in a crowded account."""

import bisect
import json
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from harness import report, run, server

LIMITED = "\nFaults: [{Kind: Delay, Delay: 40ms}, {Kind: Throttle, PerSecond: 10}]"
ENDLESS = "Outcomes: [{StartAfter: 0, Forever: true}]"
SWEEP = "ml_task sweep run -c task.yaml --name lr"
STATE = "guest"
DATABASE = f"servers/{STATE}/state.db"
TRACE = Path("servers/guest.trace")
WATCH_SECONDS = 75
MINUTE_MS = 60_000
Exchange = dict[str, Any]


def now_ms() -> int:
    return int(time.time() * 1000)


def ms_of(text: str) -> float:
    return datetime.fromisoformat(text).timestamp() * 1000


def add_colleagues(times: range, name: str, state: str = "Completed") -> None:
    """Copies the first task, so the copies are in our queue."""
    with closing(sqlite3.connect(DATABASE)) as database, database:
        database.executemany(
            "INSERT INTO jobs SELECT NULL, ?1, ?1, ?2, queue, priority, ?3, ?4, ?3, 0, private_to, "
            "json_set(replace(record, id, ?1), '$.Created', ?3, '$.Updated', ?3, '$.State', ?4, "
            "'$.Creator', '2002', '$.Request.Name', ?2) FROM jobs WHERE number = 1",
            ((f"t-{created}-other", f"{name}-{created}", created, state) for created in times))


def new_account() -> None:
    """With 50,000 tasks of other people, from the last 30 days. Their names contain our sweep's."""
    shutil.rmtree(f"servers/{STATE}", ignore_errors=True)
    shutil.rmtree(".local/state", ignore_errors=True)
    with server(state=STATE):
        run("ml_task submit -c task.yaml --wait")
    end = now_ms() - 120 * MINUTE_MS
    add_colleagues(range(end - 50_000 * 50_000, end, 50_000), "lr-b")


@contextmanager
def counted(outcomes: str = ENDLESS) -> Iterator[list[Exchange]]:
    """Serves the account under the limit. The list gets every request, even one that was throttled."""
    exchanges: list[Exchange] = []
    TRACE.unlink(missing_ok=True)
    with server(outcomes + LIMITED, STATE, TRACE):
        yield exchanges
    with TRACE.open() as lines:
        for line in lines:
            exchange = json.loads(line)
            exchange["Reply"].pop("Logs", None)
            exchanges.append(exchange)


def busiest_minute(exchanges: list[Exchange]) -> int:
    times = [exchange["Time"] for exchange in exchanges]
    return max(bisect.bisect_left(times, start + MINUTE_MS) - index for index, start in enumerate(times))


def submit(options: str = "") -> str:
    return run(f"ml_task submit -c task.yaml {options}").split("=")[1].strip()


def follow(instances: int) -> None:
    new_account()
    outcomes = "Outcomes: [{StartAfter: 0, RunFor: 600s, NumberedLines: 600}]"
    with server(outcomes, STATE):
        task = submit(f"--set 'TaskRoleSpecs[0].RoleReplicas={instances}'")
    delays = []
    with counted(outcomes) as exchanges:
        began = now_ms()
        command = f"timeout {WATCH_SECONDS} ml_task logs -f {task} --all-instances -o json --log-level error"
        with subprocess.Popen(command.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as follower:
            for line in follower.stdout or ():
                written = ms_of(json.loads(line)["Time"])
                if written > began:
                    delays.append((now_ms() - written) / 1000)
    report(f"`logs -f`, a line a second from each instance, with {instances}",
           f"{busiest_minute(exchanges)} requests a minute; {len(delays)} lines, each within {max(delays):.1f} s")


def wait_among(state: str) -> None:
    """Our tasks are spread over an hour, and so are the newer ones, so no span of time parts them."""
    new_account()
    with server(ENDLESS, STATE):
        run(f"{SWEEP} --param a=1..200 --detach")
    start = now_ms() - 70 * MINUTE_MS
    with closing(sqlite3.connect(DATABASE)) as database, database:
        ids = [row[0] for row in database.execute("SELECT id FROM jobs WHERE live ORDER BY id")]
        database.executemany("UPDATE jobs SET created = ?2, record = json_set(record, '$.Created', ?2) WHERE id = ?1",
                             ((task, start + 18_000 * index) for index, task in enumerate(ids)))
    add_colleagues(range(start + 1, start + 5000 * 720, 720), "lr-a", state)
    with counted() as exchanges:
        run(f"ml_task wait {' '.join(ids)} --timeout {WATCH_SECONDS}s || [ $? = 12 ]")
    report(f"`wait` on 200 running tasks among 5,000 newer ones that are {state}",
           f"{busiest_minute(exchanges)} requests a minute")


def sweep_status() -> None:
    new_account()
    with server(state=STATE):
        run(f"{SWEEP} --param a=1..500 --detach; sleep 8")
    add_colleagues(range(now_ms() - 5000, now_ms())[:5000], "lr-a")
    for when in ("the first time", "again"):
        with counted() as exchanges:
            status = run("ml_task sweep status lr")
        if "500 succeeded" not in status:
            raise SystemExit(status)
        report(f"`sweep status` of 500 ended trials behind 5,000 newer tasks, {when}", f"{len(exchanges)} requests")


def status_delay(exchanges: list[Exchange]) -> float:
    """The most seconds from a task's end to the first reply that told of it."""
    delays: dict[str, float] = {}
    for exchange in exchanges:
        result = exchange["Reply"].get("Result", {})
        for job in result.get("Items", [result]):
            if job.get("Status", {}).get("EndTime") and job["Name"].startswith("lr-a-"):
                delays.setdefault(job["Id"], exchange["Time"] - ms_of(job["Status"]["EndTime"]))
    return max(delays.values()) / 1000


def early_stop() -> None:
    """Each trial prints its loss every 15 seconds for three minutes. A lower `depth` does better."""
    new_account()
    outcomes = [{"Name": f"depth-{depth}", "StartAfter": 0, "RunFor": 180, "Log": [f"loss=0.{depth}"] * 12}
                for depth in range(10)]
    Path("rows.csv").write_text("depth,a\n" + "".join(f"{row % 10},{row}\n" for row in range(500)))
    with counted("Outcomes: " + json.dumps(outcomes)) as exchanges:
        run(f"{SWEEP} --rows rows.csv --metric loss --early-stop 2")
    submitted = max(index for index, exchange in enumerate(exchanges) if exchange["Action"] == "CreateJob")
    stops = [one["Time"] for one in exchanges if one["Action"] == "StopJob" and one["Status"] == 200]
    minutes = (exchanges[-1]["Time"] - exchanges[0]["Time"]) / MINUTE_MS
    report("A sweep of 500 with `--early-stop`",
           f"{busiest_minute(exchanges[submitted + 1:])} requests a minute once all are submitted, "
           f"and {len(exchanges) / minutes:.0f} on average; status at most {status_delay(exchanges):.1f} s behind; "
           f"{len(stops)} stops in {(stops[-1] - stops[0]) / 1000:.0f} s")


def long_log() -> None:
    new_account()
    with server("Outcomes: [{StartAfter: 0, RunFor: 10s, NumberedLines: 100000}]", STATE):
        task = submit("--wait")
    time.sleep(10)  # until no row could still arrive
    with counted() as exchanges:
        run(f"ml_task logs -f {task} | cmp - <(seq -f 'line %g' 100000)")
    searches = [exchange["Status"] for exchange in exchanges if exchange["Action"] == "SearchLogs"]
    report("A log of 100,000 lines", f"{len(searches)} searches, of which {searches.count(429)} were throttled")


def guest() -> None:
    follow(1)
    follow(64)
    wait_among("Completed")
    wait_among("Running")
    sweep_status()
    early_stop()
    long_log()
