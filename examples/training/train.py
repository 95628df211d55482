"""Fits a line by gradient descent. It needs nothing but Python."""

import argparse
import random
import time


def train(epochs: int, rate: float) -> tuple[float, float]:
    generator = random.Random(0)
    points = [(x / 50, 3 * x / 50 + 1 + generator.gauss(0, 0.05)) for x in range(-50, 50)]
    slope = offset = 0.0
    for epoch in range(1, epochs + 1):
        errors = [(x, slope * x + offset - y) for x, y in points]
        slope -= rate * 2 * sum(x * error for x, error in errors) / len(errors)
        offset -= rate * 2 * sum(error for _, error in errors) / len(errors)
        print(f"epoch={epoch} loss={sum(error**2 for _, error in errors) / len(errors):.4f}")
        time.sleep(0.1)
    return slope, offset


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--lr", type=float, default=0.7)
    options = parser.parse_args()
    print("y = {:.2f}x + {:.2f}".format(*train(options.epochs, options.lr)))
