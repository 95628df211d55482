"""Fits y = 3x + 1 by gradient descent, and reports the loss after each step.

With x = -1 and 1 the loss has a curvature of 2, so each step multiplies the error by 1 - 2 * lr:
the nearer the learning rate is to 0.5, the better.
"""

import os
import time

POINTS = [(-1.0, -2.0), (1.0, 4.0)]
STEPS = 27


def main() -> None:
    rate = float(os.environ["lr"])
    slope = offset = 0.0
    for step in range(1, STEPS + 1):
        errors = [(slope * x + offset - y, x) for x, y in POINTS]
        slope -= rate * sum(2 * error * x for error, x in errors) / len(POINTS)
        offset -= rate * sum(2 * error for error, _ in errors) / len(POINTS)
        loss = sum((slope * x + offset - y) ** 2 for x, y in POINTS) / len(POINTS)
        print(f"step {step} loss={loss:.6g}")
        time.sleep(0.5)  # as if a step were real work


if __name__ == "__main__":
    main()
