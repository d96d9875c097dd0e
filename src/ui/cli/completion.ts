import { type Command, findOption } from "./command.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** Each script only hands the words to `agent-stream complete`, so it never goes out of date. No answer means "a file". */
export const COMPLETION_SCRIPTS: Record<typeof SHELLS[number], string> = {
  bash: `_agent_stream() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(agent-stream complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _agent_stream agent-stream
`,
  zsh: `#compdef agent-stream
_agent_stream() {
  local -a found
  found=(\${(f)"$(agent-stream complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
if [[ $funcstack[1] == _agent-stream ]]; then _agent_stream "$@"; else compdef _agent_stream agent-stream; fi
`,
  fish: `function __agent_stream
  set -l typed (commandline -ct)
  set -l found (agent-stream complete -- (commandline -opc)[2..] "$typed" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$typed"; end
end
complete -c agent-stream -f -a '(__agent_stream)'
`,
};

/** What could come next among a command's arguments, before filtering by what has been typed of it. */
export async function candidates(
  command: Command,
  before: readonly string[],
  typed: string,
  runs: () => Promise<string[]>,
): Promise<readonly string[]> {
  if (before.includes("--")) return [];
  const operands: string[] = [];
  for (let at = 0; at < before.length; at++) {
    const option = before[at]!.startsWith("-") ? findOption(command, before[at]!)?.[1] : null;
    if (option?.value && ++at === before.length) return option.choices ?? [];
    if (option === null) operands.push(before[at]!);
  }
  if (typed.startsWith("-")) return [...Object.keys(command.options), "help"].map((name) => `--${name}`);
  const takesRun = command.usage.startsWith("RUN") && (operands.length === 0 || command.usage.startsWith("RUN..."));
  return takesRun ? await runs() : await command.suggest?.(operands) ?? [];
}
