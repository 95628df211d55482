Version: 1
Name: finished
Task: trial.yaml
Grid:
  lr: [0.1, 1e-3, 1e-5, 10]
Metric: {Name: loss, Goal: min, Use: best}
EarlyStopping: {After: 1, Factor: 2}
