# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload bashcompinit && bashcompinit`. It asks ksweep
# itself, so it knows your own plugins too.

# The rows of a ksweep command, with the line's own --db and --plugin-dir.
_ksweep_rows() { "$program" "$@" ${places[@]+"${places[@]}"} --format csv 2>/dev/null | tail -n +2; }

# The same for `list`, narrowed to the kernels that the line or its experiment names.
_ksweep_list() { _ksweep_rows list ${kernels[@]+"${kernels[@]}"} "$@"; }

# Sets `places` and `kernels`.
_ksweep_read_line() {
  local i option value name
  for ((i = 1; i < COMP_CWORD && i < ${#COMP_WORDS[@]}; i++)); do
    option=${COMP_WORDS[i]} value=${COMP_WORDS[i + 1]-}
    # Bash splits --db=PATH into three words.
    if [[ $value == = ]]; then value=${COMP_WORDS[i + 2]-}; fi
    case $option in
      --db | --plugin-dir) places+=("$option" "${value/#\~\//$HOME/}") ;;
      --kernel) IFS=, read -ra name <<<"$value" && kernels+=(${name[@]+"${name[@]}"}) ;;
      *.cu | *.cuh) kernels+=(source) ;;
      *.toml)
        while IFS= read -r value; do kernels+=("$value"); done < <(
          sed -n "s/^ *kernel *= *[\"']\([^\"']*\).*/\1/p" "$option" 2>/dev/null
        )
        ;;
    esac
  done
}

_ksweep_campaigns() {
  echo latest
  _ksweep_rows query 'SELECT campaign_id FROM campaigns UNION SELECT experiment FROM campaigns
    UNION SELECT value FROM campaigns, json_each(tags)' |
    grep -v '^["'\'']'
}

# The choices of the parameter whose value is being typed after --set NAME=, if that is so.
_ksweep_values() {
  local equals=$((COMP_CWORD - 1))
  if [[ ${COMP_WORDS[COMP_CWORD]-} == = ]]; then equals=$COMP_CWORD; fi
  ((equals > 2)) && [[ ${COMP_WORDS[equals]-} == = && ${COMP_WORDS[equals - 2]} == --set ]] || return
  _ksweep_list --params | cut -d, -f2,3 |
    while IFS=, read -r name choices; do
      if [[ $name == "${COMP_WORDS[equals - 1]}" ]]; then tr ' ' '\n' <<<"${choices//\"/}"; fi
    done
}

# _ksweep_choices COMMAND WORD_BEFORE
_ksweep_choices() {
  _ksweep_values && return
  case $2 in
    --kernel | --like | list | history) _ksweep_rows list | cut -d, -f1 ;;
    --variant) _ksweep_list | cut -d, -f2 ;;
    --set | --set-literal) _ksweep_list --params | cut -d, -f2 | sed 's/$/=/' ;;
    --device) _ksweep_rows devices | cut -d, -f1 && printf '%s\n' gpu all ;;
    --timer) printf '%s\n' auto gated events cupti wall ;;
    --cache) printf '%s\n' cold hot ;;
    --strategy) printf '%s\n' all random adaptive ;;
    --tool) printf '%s\n' ncu nsys ;;
    --format)
      # The words of its help that are formats, since each command has its own.
      "$program" "$1" --help | sed -n '/^  --format/,/^  -/p' | sed '1!{/^  -/d}' |
        grep -owE 'table|csv|json|markdown|latex|flags|header|dump'
      ;;
    jobs) _ksweep_rows jobs --list | grep -o '^[0-9a-f]\{16\}' ;;
    -*) ;;
    *)
      case $1 in
        show | report | compare | best | export | tag | delete) _ksweep_campaigns ;;
        rerun | profile) _ksweep_rows query 'SELECT trial_id FROM best' ;;
      esac
      ;;
  esac
}

_ksweep() {
  local program=${1/#\~\//$HOME/} word=$2 choices choice places=() kernels=()
  _ksweep_read_line
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n '/^Options:/,/^$/s/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
  else
    choices=$(_ksweep_choices "${COMP_WORDS[1]}" "$3" 2>/dev/null | sort -u)
  fi
  # Not compgen -W, which would expand a plugin's names as shell words.
  COMPREPLY=()
  while IFS= read -r choice; do
    if [[ -n $choice && $choice == "$word"* ]]; then COMPREPLY+=("$(printf %q "$choice")"); fi
  done <<<"$choices"
  if [[ ${COMPREPLY[0]-} == *[=:] ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _ksweep ksweep
