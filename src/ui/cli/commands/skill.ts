import { type Command, defineCommand } from "../command.ts";
import { SKILL } from "../skill-text.ts";
import { print } from "../../../base/os/stdio.ts";

export const command: Command = defineCommand({
  summary: "Print a SKILL.md that teaches an agent to run a crew of others",
  usage: "",
  operands: [0, 0],
  options: {},
  details:
    "Save it as agent-stream/SKILL.md in your agent's skills folder. For Claude Code that is ~/.claude/skills, " +
    "or .claude/skills in one project. The boss agent must be allowed to run agent-stream. Start the boss with " +
    "`agent-stream run` to see its helpers nested under it; only then is it kept from answering their requests.",
  examples: [
    "mkdir -p ~/.claude/skills/agent-stream",
    "agent-stream skill > ~/.claude/skills/agent-stream/SKILL.md",
  ],
  async run() {
    await print(SKILL);
    return 0;
  },
});
