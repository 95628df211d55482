"""Fits y = 3x + 1 with DistributedDataParallel. Each rank holds only its own part of the data."""

import os
from pathlib import Path

import torch
from torch import distributed, nn


def main() -> None:
    distributed.init_process_group("gloo")
    rank = distributed.get_rank()
    if os.environ.get("FAILING_RANK") == str(rank):
        # sys.exit() would close the connections first, and then another rank could be the first to fail.
        os._exit(7)
    x = torch.full((1, 1), 2.0 * rank - 1)
    model = nn.Linear(1, 1)
    parallel = nn.parallel.DistributedDataParallel(model)
    optimiser = torch.optim.SGD(parallel.parameters(), lr=0.1)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.mse_loss(parallel(x), 3 * x + 1).backward()
        optimiser.step()
    print(f"rank {rank} of {distributed.get_world_size()}: y = {model.weight.item():.2f}x + {model.bias.item():.2f}")
    if rank == 0:
        torch.save(model.state_dict(), Path(os.environ.get("ML_TASK_OUTPUT_DIR", ".")) / "model.pt")


if __name__ == "__main__":
    main()
