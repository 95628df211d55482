function __ml_task_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] complete -- $words[2..] "$current" 2>/dev/null
    or __fish_complete_path "$current"
end
complete -c @PROGRAM@ -f -k -a '(__ml_task_complete)'
