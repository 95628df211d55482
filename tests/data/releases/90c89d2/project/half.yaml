Version: 1
Name: half
Task: trial.yaml
Rows: rows.csv
Random:
  lr: {LogUniform: [1e-5, 1e-1]}
Samples: 2
Seed: 7
MaxConcurrent: 1
Metric: {Name: loss}
