# shellcheck shell=bash
# In the folder of a task that resumes a run, links to the output of the run's first job. It leaves a
# note there, so that the first job is not deleted while this one exists.

first=$(readlink ../../jobs/@FIRST_JOB@) && first=../${first##*/} && mkdir -p "$first/output" &&
  echo "${PWD##*/}" >>"$first/resumed_by" && ln -sfnT "$first/output" output
