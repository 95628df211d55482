# shellcheck shell=bash
# Cancels jobs, notes why in their folders, and deletes their secrets.

ids=(@IDS@) events=(@EVENTS@)
scancel "${ids[@]}" || exit
for id in "${ids[@]}"; do
  [[ -d jobs/$id ]] || continue
  for event in "${events[@]}"; do echo "$event $(date +%s)" @COPY_OF@; done >>"jobs/$id/state"
  rm -f "jobs/$id/secrets"
done
