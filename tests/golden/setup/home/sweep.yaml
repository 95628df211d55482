Name: fit
Task: trial.yaml
Grid:
  depth: [1, 2, 3]
Metric: {Name: loss, Goal: min}
