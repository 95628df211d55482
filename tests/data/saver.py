"""Stands for a training program: on a signal it takes a while to save, and then exits."""

import argparse
import os
import pathlib
import signal
import sys
import time

parser = argparse.ArgumentParser()
parser.add_argument("folder", type=pathlib.Path)
parser.add_argument("--signal", default="SIGTERM")
parser.add_argument("--exit-code", type=int, default=0)
options = parser.parse_args()
rank = os.environ.get("RANK", "0")
saved = options.folder / f"saved{rank}"


def save(*_):
    # Only rank 0 has much to save, so the others exit before it has finished.
    time.sleep(2 if rank == "0" else 0)
    saved.touch()
    sys.exit(options.exit_code)


if saved.exists():
    print("resumed, with", os.environ.get("TOKEN", "no token")[:3])
    sys.exit(0)
signal.signal(getattr(signal, options.signal), save)
options.folder.mkdir(exist_ok=True)
(options.folder / f"ready{rank}").touch()
time.sleep(600)
