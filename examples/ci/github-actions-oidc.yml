# Save as .github/workflows/train.yml. It needs ml_task, curl and jq on the runner's PATH, and no
# stored key. Set the variable VOLCENGINE_OIDC_ROLE_TRN to a role that trusts this repository's tokens.
name: train

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

jobs:
  train:
    runs-on: [self-hosted, linux]
    timeout-minutes: 360
    env:
      VOLCENGINE_OIDC_ROLE_TRN: ${{ vars.VOLCENGINE_OIDC_ROLE_TRN }}
      AUDIENCE: sts.volcengineapi.com  # the client id that you gave the OIDC provider in IAM
    steps:
      - uses: actions/checkout@v4
      - name: Check the task file
        run: ml_task validate --strict -o github task.yaml
      # GitHub's token lasts only minutes, and ml_task needs a valid one for each renewal of its
      # keys. The runner ends the loop with the job.
      - name: Keep an OIDC token in a file
        shell: bash
        run: |
          file=$RUNNER_TEMP/oidc-token
          fetch_token() {
            curl -fsS --max-time 30 -H "Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" \
              "$ACTIONS_ID_TOKEN_REQUEST_URL&audience=$AUDIENCE" |
              jq -er .value > "$file.new" && mv "$file.new" "$file"
          }
          umask 077
          fetch_token
          while sleep 120; do fetch_token || true; done > /dev/null 2>&1 &
          echo "VOLCENGINE_OIDC_TOKEN_FILE=$file" >> "$GITHUB_ENV"
      - name: Train
        run: >-
          exec ml_task submit -c task.yaml --key "$GITHUB_REPOSITORY/$GITHUB_RUN_ID" --rerun-failed
          --follow --queue-timeout 1h --timeout 5h --cancel-on-exit
