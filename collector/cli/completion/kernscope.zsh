#compdef kernscope
# Completion of kernscope in zsh. The command itself knows its options.
_kernscope() {
  local -a answer candidates
  local line result=1
  answer=("${(@f)$(${(Q)words[1]/#\~/$HOME} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" \
    2>/dev/null)}")
  for line in "${(@)answer[2,-1]}"; do
    candidates+=("${${line%$'\t'}/$'\t'/:}")
  done
  ((${#candidates})) && _describe kernscope candidates && result=0
  case $answer[1] in
    files) compset -P 1 '--*='; _files && result=0 ;;
    folders) compset -P 1 '--*='; _files -/ && result=0 ;;
    program*)
      shift ${answer[1]#* } words
      ((CURRENT -= ${answer[1]#* }))
      _normal && result=0
      ;;
  esac
  return result
}

# This file is either loaded from fpath as the function itself, or sourced.
if [[ $funcstack[1] == _kernscope ]]; then _kernscope "$@"; else compdef _kernscope kernscope; fi
