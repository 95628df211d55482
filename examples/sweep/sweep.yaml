# From the top of the checkout:
#   ml_task sweep run examples/sweep/sweep.yaml --profile local
# Add `--early-stop 1` to find the same winner in far fewer steps.
Name: fit
Task: task.yaml
Grid:
  lr: [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.9, 1.1]
Metric: {Name: loss, Goal: min}
