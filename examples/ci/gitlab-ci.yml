# Save as .gitlab-ci.yml. It needs ml_task on the runner's PATH, and the masked variables
# VOLC_ACCESSKEY, VOLC_SECRETKEY and ML_TASK_CODE_BUCKET.
stages: [check, train]

check:
  stage: check
  script:
    - ml_task validate --strict --online task.yaml

# The pipeline's id stays the same when a job is retried, so a retry attaches to a task that is live
# or has succeeded, and replaces only one that has failed.
train:
  stage: train
  timeout: 6h
  script:
    - >-
      ml_task submit -c task.yaml --key "$CI_PROJECT_PATH/$CI_PIPELINE_ID" --rerun-failed
      --follow --queue-timeout 1h --timeout 5h --cancel-on-exit
