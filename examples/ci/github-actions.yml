# Save as .github/workflows/train.yml. It needs ml_task on the runner's PATH, and the two secrets.
name: train

on:
  push:
    branches: [main]
  workflow_dispatch:

jobs:
  train:
    runs-on: [self-hosted, linux]
    timeout-minutes: 360
    env:
      VOLC_ACCESSKEY: ${{ secrets.VOLC_ACCESSKEY }}
      VOLC_SECRETKEY: ${{ secrets.VOLC_SECRETKEY }}
      ML_TASK_CODE_BUCKET: ${{ vars.ML_TASK_CODE_BUCKET }}
    steps:
      - uses: actions/checkout@v4
      - name: Check the task file
        run: ml_task validate --strict -o github task.yaml
      # The run's id stays the same when a job is re-run, so a re-run attaches to a task that is
      # live or has succeeded, and replaces only one that has failed. `exec` lets the runner's
      # signal reach ml_task, which then cancels the task.
      - name: Train
        run: >-
          exec ml_task submit -c task.yaml --key "$GITHUB_REPOSITORY/$GITHUB_RUN_ID" --rerun-failed
          --follow --queue-timeout 1h --timeout 5h --cancel-on-exit
