"""bench.py [NAME...] runs those benchmarks, or all, and prints a row of Markdown for each figure."""

import json
import os
import random
import shlex
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from faults import faults, runner
from guest import guest
from harness import PROJECT, Cost, Front, compare, cost, quick, report, run, server, spread

DELAY = "{Kind: Delay, Delay: 30ms}"
TASK = """TaskName: bench
Entrypoint: python train.py ${a}
ImageUrl: python:3.10
ResourceQueueID: q-20240701000000-bench
Framework: Custom
TaskRoleSpecs: [{RoleName: worker, RoleReplicas: 1, Flavor: custom, ResourceSpec: {CPU: 2, Memory: 8}}]
"""
PROFILES = "Profiles: {serial: {MaxRequests: 1}, hpc: {Backend: slurm, DefaultQueue: short, WorkDir: ~/slurm}}"
SUBMIT = "ml_task submit -c task.yaml"
ONE_AT_A_TIME = " --profile serial"


def sweep_of(trials: int) -> str:
    return f"ml_task sweep run -c task.yaml --name s{{n}} --param a=1..{trials} --detach"


def validate() -> None:
    example = PROJECT / "examples/flexible_gpu.yaml"
    run("echo 'int main() {}' | g++ -x c++ -O2 -static -s -o empty -")
    compare("`validate` of one file, against an empty static program",
            quick(f"ml_task validate {example}", 200), quick("./empty", 200), faster=False)
    run(f"mkdir many; for i in $(seq 1000); do sed s/^TaskName.*/'TaskName: n'$i/ {example} >many/$i.yaml; done")
    files = " ".join(map(str, Path("many").iterdir()))
    compare("`validate` of 1,000 files, against check-jsonschema", quick(f"ml_task validate {files}", 5),
            lambda: cost(f"check-jsonschema --schemafile {PROJECT}/schemas/task.schema.json {files}").seconds, 3)


def submit() -> None:
    for is_secure in (False, True):
        with server() as variables:
            front = Front(is_secure)
            os.environ.update(ML_TASK_ENDPOINT=front.url, SSL_CERT_FILE="cert.pem")
            run(SUBMIT)
            head, body = front.last_request.decode().split("\r\n\r\n")
            start, *headers = head.split("\r\n")
            curl = ["curl", "-qsf", "--cacert", "cert.pem", front.url + start.split()[1], "--data-binary", body]
            curl += [word for header in headers for word in ("-H", header)]
            compare(f"`submit` with the queue cached, against `curl`, over HTTP{'S' * is_secure}",
                    quick(SUBMIT), quick(shlex.join(curl)))
            if not is_secure:
                os.environ.update(variables)
                compare("The same, against the vendor's npm client", quick(SUBMIT),
                        quick(shlex.join(["node", f"{PROJECT}/tests/vendor/call.js", "CreateJob", body]), 5))


def round_trips() -> None:
    with server("Faults: [{Kind: Delay, Delay: 500ms}]"):
        for work, options in (("nothing cached", ""), ("the queue cached", ""),
                              ("nothing cached and a queue's name", " --queue q")):
            report(f"`submit` with {work}", f"{cost(SUBMIT + options).seconds / 0.5:.1f} round trips in sequence")


def morning() -> None:
    """Each figure is the time with a delay in every reply, less the time with none, divided by that delay."""
    outcomes = ("Outcomes: [{Name: bad, StartAfter: 0, RunFor: 0, ExitCode: 1, Log: ['KeyError: 1']}, "
                "{StartAfter: 0, RunFor: 0}]\n")
    with server(outcomes, "morning"):
        run("for i in $(seq 195); do ml_task submit -c task.yaml -n good$i; done; "
            "for i in $(seq 4); do ml_task submit -c task.yaml -n bad$i; done")
        wide = json.loads(run("ml_task submit -c task.yaml -n bad --nodes 64 -f PyTorchDDP -o json"))["Id"]
        run(f"ml_task wait {wide} || [ $? = 10 ]; sleep 12")
    for work, command in (("`status` of 200 runs, of which 5 failed", "ml_task status"),
                          ("`why` of a failure with 64 instances", f"ml_task why {wide}")):
        with server(outcomes, "morning"):
            plain = cost(command).seconds
        with server(outcomes + "Faults: [{Kind: Delay, Delay: 500ms}]", "morning"):
            report(work, f"{(cost(command).seconds - plain) / 0.5:.1f} round trips in sequence")


def sweep() -> None:
    with server(f"Faults: [{DELAY}]"):
        compare("A sweep of 1,000 trials, against one request after another",
                lambda: cost(sweep_of(1000)).seconds, lambda: cost(sweep_of(1000) + ONE_AT_A_TIME).seconds, 3)
    with server(f"Faults: [{DELAY}, {{Kind: Throttle, PerSecond: 50}}]"):
        shares = [1000 / cost(sweep_of(1000)).seconds / 50 * 100 for _ in range(3)]
        report("The same, under a limit of 50 requests a second", f"{spread(shares)} percent of the limit")


def cancel() -> None:
    def seconds_to_cancel(command: str) -> float:
        with server("Faults: [{Kind: Delay, Delay: 40ms}]\nOutcomes: [{StartAfter: 0, Forever: true}]"):
            run("rm -rf .local/state; " + sweep_of(200).replace("{n}", ""))
            ids = " ".join(task["Id"] for task in json.loads(run("ml_task list -o json --format Id")))
            return cost(command.replace("IDS", ids)).seconds

    for work, command in (("`sweep cancel` of 200 trials", "ml_task sweep cancel s"),
                          ("`cancel` of 200 tasks", "ml_task cancel IDS")):
        report(f"{work}, at a 40 ms round trip", f"{spread([seconds_to_cancel(command) for _ in range(3)])} seconds")


def crowded() -> None:
    store_tasks("crowded", 20_700)
    ids = " ".join(stored_id(number) for number in range(1, 701))
    with server("Faults: [{Kind: Throttle, PerSecond: 10}]", state="crowded"):
        times = [cost(f"ml_task wait {ids}").seconds for _ in range(3)]
        report("`wait` for 700 ended tasks behind 20,000 newer ones, at 10 requests a second",
               f"{spread(times)} seconds")


def finished_log(name: str) -> str:
    """Returns the command that reads it."""
    return "ml_task logs -f " + run(f"{SUBMIT} -n {name} --wait").split("=")[1].strip()


def long_log(page_rows: int) -> None:
    with server(f"Faults: [{DELAY}]\nLogRowsPerPage: {page_rows}\n"
                "Outcomes: [{StartAfter: 0, RunFor: 20s, NumberedLines: 100000}]"):
        read = finished_log("long")
        time.sleep(10)  # until no row could still arrive
        compare(f"A log of 100,000 lines in pages of {page_rows:,}, against one page after another",
                lambda: cost(read).seconds, lambda: cost(read + ONE_AT_A_TIME).seconds, 3)
        report("Its peak memory", f"{cost(read).megabytes:.0f} MB")


def logs() -> None:
    long_log(1000)
    long_log(100)


def make_tree(name: str, files: int, size: int) -> None:
    """Of lines from our own sources, drawn in runs, so that it compresses as source does."""
    source = b"".join(path.read_bytes() for path in sorted(PROJECT.glob("[cl][li][ib]/**/*.cpp")))
    chooser = random.Random(1)
    for number in range(files):
        path = Path(f"{name}/{number // 50}/{number}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        start = chooser.randrange(len(source) - size)
        path.write_bytes(source[start:start + size])
    time.sleep(3)  # the hash of fresher files is not remembered


def code() -> None:
    make_tree("tree", 20_000, 25_000)
    run("cd tree; git init -q; git -c core.compression=0 add .; "
        "git -c gc.auto=0 -c user.name=b -c user.email=b commit -qm tree")
    with server():
        run(f"{SUBMIT} --cp tree/; {SUBMIT} --cp tree/ 2>&1 | grep 'not uploaded again'")
        compare("`submit` of an unchanged tree of 20,000 files, against `git status`",
                quick(f"{SUBMIT} --cp tree/", 10), quick("git -C tree status", 10), faster=False)
        compare("Its first snapshot and upload, 500 MB, against `tar czf`",
                lambda: cost("ml_task upload tree/ --local_diff off").seconds,
                lambda: cost("tar --exclude .git -czf tree.tar.gz tree").seconds, 3)
    run("rm -rf tree tree.tar.gz")


def stored_id(number: int) -> str:
    return f"t-20240101000000-{number:05}"


def store_tasks(state: str, tasks: int) -> str:
    """Copies one finished task in the server's database, and returns its id."""
    with server(state=state):
        first = run(f"{SUBMIT} --wait").split("=")[1].strip()
    with closing(sqlite3.connect(f"servers/{state}/state.db")) as database, database:
        database.executemany(
            "INSERT INTO jobs SELECT NULL, ?1, ?1, name, queue, priority, created - ?2, state, updated, live, "
            "private_to, json_set(replace(record, id, ?1), '$.Created', created - ?2) FROM jobs WHERE number = 1",
            ((stored_id(number), 1000 * (tasks - number)) for number in range(1, tasks)))
    return first


def stored() -> None:
    ids = {state: store_tasks(state, tasks) for state, tasks in (("few", 100), ("lots", 100_000))}

    def sample(state: str, command: str) -> float:
        with server(state=state):
            return quick(command.format(ids[state]), 10)()

    for verb, command in (("get", "ml_task get {}"), ("submit", SUBMIT)):
        compare(f"`{verb}` with 100,000 stored tasks, against 100",
                lambda: sample("lots", command), lambda: sample("few", command), faster=False)


def growth() -> None:
    def tenfold(work: str, usual: int, measure: Callable[[int], Cost]) -> None:
        small, large = measure(usual), measure(usual * 10)
        report(f"From {usual:,} to {usual * 10:,} {work}",
               f"{large.seconds / small.seconds:.1f} times the time ({large.seconds:.2f} s), "
               f"{large.megabytes / small.megabytes:.1f} times the memory ({large.megabytes:.0f} MB)")

    def task_file(variables: int) -> Cost:
        Path("large.yaml").write_text(TASK + "Envs:\n" + "".join(
            f"  - {{Name: V{number}, Value: text}}\n" for number in range(variables)))
        return cost("ml_task validate large.yaml")

    def listing(tasks: int) -> Cost:
        store_tasks(f"listed{tasks}", tasks)
        with server(state=f"listed{tasks}"):
            return cost("ml_task list --all")

    def log(lines: int) -> Cost:
        with server(f"Outcomes: [{{StartAfter: 0, RunFor: 2s, NumberedLines: {lines}}}]"):
            return cost(finished_log("log"))

    def tree(files: int) -> Cost:
        make_tree(f"tree{files}", files, 2000)
        with server():
            return cost(f"ml_task upload tree{files}/")

    def trials(count: int) -> Cost:
        with server():
            return cost(sweep_of(count).removesuffix(" --detach"))

    tenfold("variables in a task file", 1000, task_file)
    tenfold("tasks in a listing", 1000, listing)
    tenfold("lines in a log", 100_000, log)
    tenfold("files in a tree", 10_000, tree)
    tenfold("trials in a sweep, to their end", 1000, trials)


def main() -> None:
    every = (validate, submit, round_trips, morning, sweep, cancel, crowded, logs, code, stored, growth, runner,
             faults, guest)
    chosen = [{one.__name__: one for one in every}[name] for name in sys.argv[1:]] or list(every)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
        path = f"{PROJECT}/build:{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, ML_TASK_ENDPOINT="http://127.0.0.1:1")
        os.chdir(home)
        Path("servers").symlink_to(in_memory)  # so that the stand-in's disk is not what is measured
        Path("task.yaml").write_text(TASK)
        Path(".config/ml_task").mkdir(parents=True)
        Path(".config/ml_task/config.yaml").write_text(PROFILES)
        print("| Work | Result |\n|---|---|")
        for benchmark in chosen:
            benchmark()


if __name__ == "__main__":
    main()
