"""Completion for bash. It works with or without the bash-completion package."""
from shlex import quote

TEMPLATE = r"""# Made from @PROGRAM@ --help.

# Describes a command in the caller's variables, and fails if there is no such command.
@FUNCTION@_describe() {
  case $1 in
@CASES@
    *) return 1 ;;
  esac
}

@FUNCTION@() {
  local current=$2 previous=$3 command='' next=1 first options kind words i
  local -A values
  @FUNCTION@_describe ''
  while ((next < COMP_CWORD)) && @FUNCTION@_describe "${command:+$command }${COMP_WORDS[next]}"; do
    command=${command:+$command }${COMP_WORDS[next++]}
  done
  COMPREPLY=()
  for ((i = next; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); else compopt -o default; fi
    return
  done
  # Bash makes three words of --option=value.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

  if [[ -n $previous && -n ${values[$previous]} ]]; then
    read -r kind words <<<"${values[$previous]}"
  elif [[ $current == -* ]]; then
    kind=words words=$options
  elif [[ -n $first ]] && ((next == COMP_CWORD)); then
    kind=words words=$first
  else
    kind=file
  fi
  case $kind in
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
    words) mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current") ;;
    list) mapfile -t COMPREPLY < <(compgen -P "${current%"${current##*,}"}" -W "$words" -- "${current##*,}") ;;
  esac
}

complete -F @FUNCTION@ @PROGRAM@
"""


def case(command):
    options = command.options()
    first = " ".join(word for word, _ in command.first_words())
    names = " ".join(name for option in options for name in option.names) or "--help"
    values = " ".join(
        f"[{name}]={quote(' '.join([option.value.kind, *option.value.words]))}"
        for option in options
        if option.value
        for name in option.names
    )
    return f"    {quote(' '.join(command.words))}) first={quote(first)} options={quote(names)} values=({values}) ;;"


def script(top):
    text = TEMPLATE.replace("@PROGRAM@", top.program).replace(
        "@FUNCTION@", "_" + top.program.replace("-", "_")
    )
    return text.replace("@CASES@", "\n".join(map(case, top.walk())))
