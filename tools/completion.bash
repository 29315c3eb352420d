# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload bashcompinit && bashcompinit`. It asks ksweep
# itself, so it knows your own plugins too.

# _ksweep_column PROGRAM COMMAND COLUMN
_ksweep_column() { "$1" "$2" --format csv 2>/dev/null | tail -n +2 | cut -d, -f"$3" | sort -u; }

_ksweep() {
  local program=$1 word=$2 before=$3 choices='' choice
  case $before in
    --kernel | --like | list | history) choices=$(_ksweep_column "$program" list 1) ;;
    --variant) choices=$(_ksweep_column "$program" list 2) ;;
    --device) choices=$(_ksweep_column "$program" devices 1)$'\ngpu\nall' ;;
    jobs) choices=$("$program" jobs --list --format csv 2>/dev/null | grep -o '^[0-9a-f]\{16\}') ;;
    tag | delete)
      choices=$("$program" query --format csv 'SELECT campaign_id FROM campaigns' 2>/dev/null |
        tail -n +2)$'\nlatest'
      ;;
    --format) choices=$'table\ncsv\njson\nmarkdown' ;;
  esac
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n '/^Options:/,/^$/s/^  \(-. \[ \)\{0,1\}\(--[a-z-]*\).*/\2/p')
  fi
  # Not compgen -W, which would expand a plugin's names as shell words.
  COMPREPLY=()
  while IFS= read -r choice; do
    if [[ -n $choice && $choice == "$word"* ]]; then COMPREPLY+=("$(printf %q "$choice")"); fi
  done <<<"$choices"
}

complete -o default -F _ksweep ksweep
