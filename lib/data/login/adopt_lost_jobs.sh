# shellcheck shell=bash
# Finds jobs whose ids were lost with sbatch's reply. If a folder with the prefix has no job, this
# links each of the user's jobs to the folder that its script is in.

@CLAIM@
for folder in @FOLDER_PREFIX@*; do
  [[ -d $folder && ! -L $folder/id ]] || continue
  known=$(squeue -h -a -r -t all --me -o '%i %o') || exit
  root=$(pwd -P)
  while read -r job script; do
    [[ $script == "$root"/*/job.sh ]] || continue
    folder=${script#"$root"/} folder=${folder%/job.sh}
    if [[ $folder == arrays/* ]]; then folder=$(readlink "$folder/${job#*_}") folder=${folder#../../}; else job=${job%%[_+]*}; fi
    [[ ! -d $folder || -L $folder/id ]] || claim "$folder" "$job" >/dev/null
  done <<<"$known"
  break
done
