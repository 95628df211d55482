"""Fits a sine on several nodes. However often it is stopped, it ends with the same weights."""

import argparse
import hashlib
import os
import signal
import threading
import time
from pathlib import Path

import torch
from torch import distributed, nn


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="for the checkpoint; every node must see it")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--save-every", type=int, default=50)
    parser.add_argument("--step-time", type=float, default=0.02, help="seconds; stands for a larger model's work")
    return parser.parse_args()


def make_batch(step: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The data depends only on the step and the rank, so a resumed run sees the same."""
    seed = step * distributed.get_world_size() + distributed.get_rank()
    x = torch.rand(32, 1, generator=torch.Generator().manual_seed(seed)) * 6 - 3
    return x, torch.sin(x)


def save(path: Path, step: int, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    """The rename comes last, so a kill in the middle leaves the earlier checkpoint whole."""
    unfinished = path.with_suffix(".tmp")
    torch.save({"step": step, "model": model.state_dict(), "optimiser": optimiser.state_dict()}, unfinished)
    os.replace(unfinished, path)


def load(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Returns how many steps are done already."""
    if not path.exists():
        return 0
    checkpoint = torch.load(path)
    model.load_state_dict(checkpoint["model"])
    optimiser.load_state_dict(checkpoint["optimiser"])
    return int(checkpoint["step"])


def is_true_on_any_rank(value: bool) -> bool:
    """A signal reaches the ranks at different steps, and they must all stop at the same one."""
    count = torch.tensor(int(value))
    distributed.all_reduce(count)
    return bool(count)


def say(text: str) -> None:
    if distributed.get_rank() == 0:
        print(text, flush=True)


def main() -> None:
    options = parse_options()
    # USR1 warns of the time limit. TERM comes with a cancel or a preemption.
    is_told_to_stop = threading.Event()
    for number in (signal.SIGUSR1, signal.SIGTERM):
        signal.signal(number, lambda *_: is_told_to_stop.set())

    distributed.init_process_group("gloo")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = nn.Sequential(nn.Linear(1, 32), nn.Tanh(), nn.Linear(32, 1))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    options.folder.mkdir(parents=True, exist_ok=True)
    checkpoint = options.folder / "checkpoint.pt"
    done = load(checkpoint, model, optimiser)
    say(f"starting with {done} steps done")

    parallel = nn.parallel.DistributedDataParallel(model)
    for step in range(done + 1, options.steps + 1):
        x, y = make_batch(step)
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(parallel(x), y)
        loss.backward()
        optimiser.step()
        time.sleep(options.step_time)
        if step % 10 == 0:
            say(f"step {step} loss={loss.item():.5f}")

        must_stop = is_true_on_any_rank(is_told_to_stop.is_set())
        is_save_due = must_stop or step % options.save_every == 0 or step == options.steps
        if is_save_due and distributed.get_rank() == 0:
            save(checkpoint, step, model, optimiser)
            say(f"saved with {step} steps done")
        if must_stop:
            break
    else:
        weights = nn.utils.parameters_to_vector(model.parameters()).tolist()
        say(f"finished, with weights {hashlib.sha256(repr(weights).encode()).hexdigest()[:16]}")

    # No rank may leave while another still saves.
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
