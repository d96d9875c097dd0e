import { executable } from "../../support/cli.ts";

/**
 * The sh text of a stand-in for Claude Code that takes prompts from its terminal and notes them in ~/prompts. `ask`
 * asks for permission, `slow` works until ~/go exists, `%COMMAND` runs that, and `quit` exits.
 */
export function fullScreenClaude(): string {
  return String.raw`
fire() { printf '{"session_id":"s%s","cwd":"%s","hook_event_name":"%s"%s}' $$ "$PWD" "$1" "$2" | '${executable()}' hook --agent claude --seat $3; }
turn() {
  printf '%s\n' "$1" >>"$HOME/prompts"
  case $1 in quit) exit 0;; %*) sh -c "$(printf %s "$1" | cut -c2-)"; set -- command;; esac
  fire UserPromptSubmit ',"prompt":"'"$1"'"'
  case $1 in
    ask) tool=',"tool_name":"Bash","tool_input":{"command":"rm -r build"}'
      fire PreToolUse "$tool"',"tool_use_id":"t1"'; echo "Run rm -r build?"; fire PermissionRequest "$tool" --wait; echo;;
    slow) until [ -e "$HOME/go" ]; do sleep 0.1; done;;
  esac
  echo "Did: $1"
  fire Stop ',"last_assistant_message":"Did: '"$1"'"'
}
printf '  \033[1mStand-in agent\033[0m\n'
fire SessionStart ',"source":"startup"'
case $1 in -*|"") ;; *) turn "$1";; esac
rule=$(printf '\342\224\200%.0s' $(seq 30))
while printf '%s\n\342\235\257\n%s\033[A\033[3G' "$rule" "$rule"; read -r line; do printf '\033[2A\033[J'; turn "$line"; done
exit`;
}
