#include "flows/output_scripts.hpp"

#include <fmt/core.h>

#include "code/tar_header.hpp"
#include "flows/remote.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

/// `collect LABEL FOLDER [FIND-ARGUMENTS]` passes the files that were written in the folder to
/// `take FOLDER PREFIX`, as names that end with a zero byte. This keeps to bash 4.2.
constexpr const char* collect_function = R"sh(set -o pipefail
shopt -s lastpipe
earlier=("$output")
is_below_a_file() {
  local above=$2
  while above=${above%/*}; [[ $above != . ]]; do
    [[ -L $1/$above || (-e $1/$above && ! -d $1/$above) ]] && return
  done
  return 1
}
is_same() {
  if [[ -L $1 || -L $2 ]]; then
    [[ $(readlink "$1") == "$(readlink "$2")" ]]
  else
    [[ $1 -ef $2 ]] || { [[ -f $1 ]] && cmp -s "$1" "$2"; }
  fi
}
collect() {
  local folder=$2 name other clashes plain=() aside=()
  [[ -d $folder ]] || return 0
  (cd "$folder" && find . -ignore_readdir_race \( -name __pycache__ "${@:3}" \) -prune -o \
    \( -type f -o -type l \) \( -newermt "@$code_time" -o ! -newermt "@$((code_time - 1))" \) -print0) |
    while IFS= read -rd '' name; do
      clashes=''
      for other in "${earlier[@]}"; do
        if is_below_a_file "$other" "$name"; then
          clashes=yes
        elif [[ -e $other/$name || -L $other/$name ]]; then
          is_same "$other/$name" "$folder/$name" && continue 2
          clashes=yes
        fi
      done
      if [[ $clashes ]]; then aside+=("$name"); else plain+=("$name"); fi
    done || exit
  ((${#plain[@]} == 0)) || printf '%s\0' "${plain[@]}" | take "$folder" . || exit
  ((${#aside[@]} == 0)) || printf '%s\0' "${aside[@]}" | take "$folder" "./${1//[^[:alnum:]_-]/_}" || exit
  earlier+=("$folder")
}
)sh";

/// Each piece loses the two blocks that end a tar, so that the pieces read as one. tar exits 1 if a
/// file grows as it is read, as a running task's may.
constexpr const char* take_into_tar = R"sh(take() {
  { tar -b 1 -cf - $tar_options -C "$1" --transform "s,^\.,$2,S" --null --no-unquote -T - || (($? == 1)); } | head -c -1024
}
)sh";

/// Some file systems have no hard links.
constexpr const char* take_into_output = R"sh(take() {
  mkdir -p "$output/$2" && (cd "$1" && xargs -0 sh -c \
    'cp -alf --parents "$@" "$0" 2>/dev/null || cp -a --remove-destination --parents "$@" "$0"' "$output/$2")
}
)sh";

std::string set_folders(const OutputPlaces& places) {
  return fmt::format(R"sh(output={} kept={} code_time={}
[[ $output == /* ]] || output=$PWD/$output kept=$PWD/$kept
)sh",
                     shell_quote(places.output), shell_quote(places.kept), archived_file_time);
}

std::string collect_all(const OutputPlaces& places) {
  std::string text = collect_function;
  for (const WorkFolder& folder : places.work) {
    text += fmt::format("collect {} {}", shell_quote(set_aside_prefix + folder.label),
                        shell_quote(folder.path));
    for (const std::string& pattern : folder.own_files) {
      text += " -o -path " + shell_quote("./" + pattern);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string pack_output_script(const OutputPlaces& places, bool has_ended) {
  return fmt::format(R"sh({}tar_options={}
[[ -d ${{output%/*}} ]] || output=$kept
echo {}
{}{}if [[ -d $output ]]; then
  tar -cf - -C "$output" . || (($? == 1))
elif ((${{#earlier[@]}} > 1)); then
  tar -cf - -T /dev/null
else
  echo "there is no folder $output" >&2; exit 1
fi
)sh",
                     set_folders(places), has_ended ? "" : "--ignore-failed-read", start_mark,
                     take_into_tar, collect_all(places));
}

std::string gather_output_script(const OutputPlaces& places) {
  return fmt::format(R"sh({}{}{}echo {}
[[ ! -d $output || -z $(ls -A "$output/") ]] || printf %s "$kept"
)sh",
                     set_folders(places), take_into_output, collect_all(places), start_mark);
}

}  // namespace ml_task
