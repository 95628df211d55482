# Puts placeholders for what differs from run to run. Most keep their width, so that tables line up.

# The ids of tasks, dev boxes and services. Those of queues are fixed by the scenario.
s/\b(t|di|s)-[0-9]{14}-[a-z0-9]{5}/\1-YYYYMMDDhhmmss-xxxxx/g
s/request id [0-9A-Z]+/request id <id>/g
s/\[ml_task:1:[0-9a-f]{16}:/[ml_task:1:<key>:/g
s/\brun-[0-9a-f]{12}\b/run-<hash>/g
s/[0-9a-f]{32,}/<hash>/g

# Times, and the names that are made of one.
s/[0-9]{4}-[0-9]{2}-[0-9]{2}([T ])[0-9]{2}:[0-9]{2}:[0-9]{2}/YYYY-MM-DD\1hh:mm:ss/g
s/(hh:mm:ss)\.[0-9]{3}/\1.mmm/g
s/\b[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}\b/MM-DD hh:mm/g
s/-[0-9]{4}-[0-9]{6}\b/-MMDD-hhmmss/g

# Durations below an hour: first in a table's column, and then anywhere.
s/  ([0-9]+m)?[0-9]+s {2,}/  <time>    /g
s/ ([0-9]+m)?[0-9]+s\b/ <time>/g
s/"Elapsed":[0-9]+/"Elapsed":<seconds>/g

# This machine, and this build.
s/127\.0\.0\.1:[0-9]+/127.0.0.1:<port>/g
s/"Pid":[0-9]+/"Pid":<pid>/g
s,(/ml_task/local/)[^/" ]*[^/" .],\1<host>,g
s/"Version":"[^"]+"/"Version":"<version>"/g

# Which states a wait sees on its way depends on when it looks.
/^t-YYYYMMDDhhmmss-[a-z]{5}: (Initialized|Queue|Staging|Running)( \(.*\))?$/d
