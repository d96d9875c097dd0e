import { type Command, defineCommand } from "../command.ts";
import { SKILL } from "../skill-text.ts";
import { skillFiles } from "../../../agents/skill-files.ts";
import { print } from "../../../base/os/stdio.ts";
import { editUserFile } from "../../../base/user-files/edit.ts";

export const command: Command = defineCommand({
  usage: "",
  operands: [0, 0],
  options: { install: { help: "Save it where agents look for skills; a different one there is kept as SKILL.md.old" } },
  details:
    "--install writes ~/.claude/skills/agent-stream/SKILL.md for Claude Code, and the same under ~/.agents for " +
    "Codex, Gemini, Copilot, OpenCode and Pi. The boss agent must be allowed to run agent-stream. Start the boss with " +
    "`agent-stream run` to see its helpers nested under it; only then is it kept from answering their requests.",
  examples: ["agent-stream skill --install", "agent-stream skill > .claude/skills/agent-stream/SKILL.md"],
  async run({ flags }) {
    if (!flags.install) await print(SKILL);
    else for (const path of skillFiles()) await print(`${install(path)}\n`);
    return 0;
  },
});

function install(path: string): string {
  let kept = "";
  const changed = editUserFile(path, (before) => {
    if (before === "" || before === SKILL) return SKILL;
    editUserFile(`${path}.old`, () => before);
    kept = "; the one that was there is now SKILL.md.old";
    return SKILL;
  });
  return changed ? `installed ${path}${kept}` : `${path} is up to date`;
}
