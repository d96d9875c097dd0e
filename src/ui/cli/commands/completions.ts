import { type Command, defineCommand } from "../command.ts";
import { COMPLETION_SCRIPTS, SHELLS } from "../completion.ts";
import { notOneOf } from "../../../base/os/errors.ts";
import { printExact } from "../../../base/os/stdio.ts";

export const command: Command = defineCommand({
  usage: SHELLS.join("|"),
  operands: [1, 1],
  options: {},
  suggest: (operands) => operands.length === 0 ? SHELLS : [],
  examples: [
    'eval "$(agent-stream completions bash)"     # in ~/.bashrc',
    'eval "$(agent-stream completions zsh)"      # in ~/.zshrc, after compinit',
    "agent-stream completions fish > ~/.config/fish/completions/agent-stream.fish",
  ],
  async run({ operands: [wanted = ""] }) {
    const shell = SHELLS.find((name) => name === wanted);
    if (!shell) throw notOneOf("shell", wanted, SHELLS);
    await printExact(COMPLETION_SCRIPTS[shell]);
    return 0;
  },
});
