# Completion of kernscope in bash. The command itself knows its options.
_kernscope() {
  local answer word=${COMP_WORDS[COMP_CWORD]} start kind=
  mapfile -t answer < <("${COMP_WORDS[0]/#\~/$HOME}" --complete \
    "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$word" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    program*)
      start=${answer[0]#* }
      if ((start == COMP_CWORD)); then
        kind='command'
      elif declare -F _command_offset >/dev/null; then
        _command_offset "$start"
        return
      else
        compopt -o default
      fi
      ;;
  esac 2>/dev/null
  if [[ -n $kind ]]; then
    [[ $word != */* ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -A "$kind" -- "$word")
  fi
  answer=("${answer[@]:1}")
  COMPREPLY+=("${answer[@]%%$'\t'*}")
}
complete -F _kernscope kernscope
