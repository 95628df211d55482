# Save as .gitlab-ci.yml. It needs ml_task on the runner's PATH, and no stored key. Set the variable
# VOLCENGINE_OIDC_ROLE_TRN to a role that trusts this project's tokens.
stages: [check, train]

check:
  stage: check
  script:
    - ml_task validate --strict task.yaml

train:
  stage: train
  timeout: 6h  # The token is valid for this long.
  id_tokens:
    ID_TOKEN:
      aud: sts.volcengineapi.com  # the client id that you gave the OIDC provider in IAM
  script:
    - export VOLCENGINE_OIDC_TOKEN_FILE="$(mktemp)"
    - printf %s "$ID_TOKEN" > "$VOLCENGINE_OIDC_TOKEN_FILE"
    - >-
      ml_task submit -c task.yaml --key "$CI_PROJECT_PATH/$CI_PIPELINE_ID" --rerun-failed
      --follow --queue-timeout 1h --timeout 5h --cancel-on-exit
