import { type Command, defineCommand } from "../command.ts";
import { choiceFlag } from "../values.ts";
import { chooseTheme, type ThemeChoice } from "../../../store/config/theme-choice.ts";
import { chooseLook } from "../../theme/choose-look.ts";
import { themeList, whyNoThemes } from "../../cards/theme-list.ts";
import { findTheme, meansBaseLook } from "../../theme/find-theme.ts";
import type { DrawContext } from "../../cards/layout.ts";
import { themePreview } from "../../cards/theme-preview.ts";
import { quoted, UserError } from "../../../base/os/errors.ts";
import { currentFolder } from "../../../base/os/paths.ts";
import { print, printProblem, terminalSize } from "../../../base/os/stdio.ts";
import { LOUDNESSES } from "../../../store/config/project-config.ts";
import { baseContext } from "../../pane/choose-context.ts";

export const command: Command = defineCommand({
  usage: "[preview [NAME|FILE]]",
  operands: [0, 2],
  options: {
    loudness: { value: "LEVEL", help: `One of ${LOUDNESSES.join(", ")}`, choices: LOUDNESSES },
  },
  details: 'A project chooses its theme with {"theme": "NAME"} in .agent-stream/config.json; AGENT_STREAM_THEME ' +
    "overrides that. A preview of a missing or broken theme exits with 2.",
  examples: [
    "agent-stream themes",
    "agent-stream themes preview observatory",
    "agent-stream themes preview ./mine.json --loudness balanced",
  ],
  async run({ flags, operands: [action, theme] }) {
    if (action !== undefined && action !== "preview") {
      throw new UserError(
        `${quoted(action)} is not something that themes does. Try \`agent-stream themes preview NAME\`.`,
      );
    }
    const env = Deno.env.toObject();
    // Someone who names a theme wants to see it, even in a quiet project.
    const loudness = choiceFlag("loudness", flags.loudness, LOUDNESSES) ?? (theme ? "loud" : undefined);
    const choice = chooseTheme(currentFolder(), env, { theme, loudness });
    const base = baseContext(env, Deno.stdout.isTerminal(), terminalSize()?.columns ?? null);
    await (action ? showPreview(choice, base) : print(`${themeList(choice, base).join("\n")}\n`));
    return 0;
  },
});

async function showPreview(choice: ThemeChoice, base: DrawContext): Promise<void> {
  const { capabilities } = base.look;
  const found = meansBaseLook(choice.theme.value)
    ? null
    : findTheme(choice.theme.value, choice.project.folder, choice.env);
  const { look, problem } = chooseLook(choice, capabilities, "pane");
  if (problem && choice.theme.source !== "flag" && !look.decor) throw new UserError(problem);
  if (problem) await printProblem(problem);
  await print(themePreview({ ...base, look }, look.decor && found ? found.theme.eggs : {}));
  const obstacle = found && whyNoThemes(capabilities, choice.env);
  if (obstacle) await printProblem(`this is the base look, because ${obstacle}.`);
}
