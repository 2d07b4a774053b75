import type { Shell } from './words.ts';

/*
 * A script knows no command and no flag: it asks `geminga` at each Tab, as answer.ts describes. The line goes through
 * a pipe, since it may hold a token. No script evaluates what it is given.
 */

const BASH = `# Completion of geminga, for bash.
_geminga() {
  local kind row
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r row; do
      [[ $row == partial* ]] && compopt -o nospace
      row=\${row#*$'\\t'}
      COMPREPLY+=("\${row%%$'\\t'*}")
    done
  } < <(printf '%s\\0%s' "\${COMP_LINE:0:COMP_POINT}" "$2" | geminga completion bash --answer 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
  esac
}
complete -F _geminga geminga
`;

const ZSH = `#compdef geminga
# Completion of geminga, for zsh.
_geminga() {
  local -a rows fields whole partial
  local row
  rows=("\${(@f)$(print -rn -- "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" | geminga completion zsh --answer 2>/dev/null)}")
  if [[ $rows[1] == (files|directories) ]]; then
    compset -P 1 '--[^=]#='
    if [[ $rows[1] == files ]]; then _files; else _files -/; fi
    return
  fi
  for row in "\${(@)rows[2,-1]}"; do
    fields=("\${(@ps:\\t:)row}")
    row=\${\${fields[2]//\\\\/\\\\\\\\}//:/\\\\:}\${fields[3]:+:$fields[3]}
    if [[ $fields[1] == partial ]]; then partial+=("$row"); else whole+=("$row"); fi
  done
  _describe geminga whole -- partial -S ''
}
if [[ $funcstack[1] == _geminga ]]; then _geminga "$@"; else compdef _geminga geminga; fi
`;

const FISH = `# Completion of geminga, for fish.
function __geminga_complete
    set -l line (commandline -cp | string collect)
    set -l rows (printf %s "$line" | geminga completion fish --answer 2>/dev/null)
    set -l word (commandline -ct)
    set -l lead (string match -r -- '^--[^=]*=' "$word")
    set -l path (string replace -r -- '^--[^=]*=' '' "$word")
    switch "$rows[1]"
        case files
            # What fish offers to a command that it does not know.
            printf '%s\\n' "$lead"(complete -C "__geminga_unknown $path")
        case directories
            printf '%s\\n' "$lead"(__fish_complete_directories "$path")
        case words
            string replace -rf -- '^\\w+\\t' '' $rows
    end
end
complete -c geminga -e
complete -c geminga -f -a '(__geminga_complete)'
`;

export const SCRIPTS: Readonly<Record<Shell, string>> = { bash: BASH, zsh: ZSH, fish: FISH };
