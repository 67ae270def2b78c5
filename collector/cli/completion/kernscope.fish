# Completion of kernscope in fish. The command itself knows its options.
function __kernscope_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    type -q $program; or return
    set -l answer ($program --complete $words "$word" 2>/dev/null)
    set -l kind (string split ' ' -- "$answer[1]")
    set -e answer[1]
    string join \n -- $answer
    switch $kind[1]
        case files
            complete -C "__kernscope_any_command $word"
        case folders
            __fish_complete_directories "$word"
        case program
            set -l line (string escape -- $words) "$word"
            complete -C (string join ' ' -- $line[$kind[2]..-1])
    end
end
complete -c kernscope -f -a '(__kernscope_complete)'
