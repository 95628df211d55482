# Save as .pre-commit-config.yaml, and set `files` to where your task files are. It needs no
# network and no keys.
repos:
  - repo: local
    hooks:
      - id: ml_task
        name: check task files
        entry: ml_task validate --strict --fix
        language: system
        files: ^(tasks/.*|task)\.ya?ml$
