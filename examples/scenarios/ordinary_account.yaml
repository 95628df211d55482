# An account as the stock developer policy leaves it. Tasks have to copy their own logs, so run it with:
#   ml_task mock serve --execute --scenario examples/scenarios/ordinary_account.yaml --env-file mock.env
DeveloperRights: true
Buckets: [ml-platform-auto-created-required-2000000000-cn-beijing]
MountLag: 1s
