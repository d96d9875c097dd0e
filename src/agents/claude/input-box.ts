// Typing a prompt into Claude Code's terminal.

import type { AgentLink } from "../interactive/adapter.ts";
import { UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";

/** The box is the last thing between two rules, and begins with the prompt mark. A dialog takes its place. */
const BOX = /^─{8,}[^\n]*\n❯\s?((?:(?!^─{8})[^])*?)\n─{8,}[^\n]*(?:\n(?!─{8})[^\n]*){0,12}$(?![^])/m;
const COMMAND = /^\s*(!|\/[\w:-]+(\s|$))/;
const STASH_PATIENCE_MS = 3000;

/** What the input box holds; null when the screen does not end in one. */
export function readInputBox(screen: string): string | null {
  return BOX.exec(screen)?.[1]?.trim() ?? null;
}

export async function typePrompt(text: string, link: AgentLink): Promise<void> {
  if (COMMAND.test(text)) {
    throw new UserError(
      "Claude Code would run text that starts with ! or /NAME as a command. Put a word before it.",
      1,
    );
  }
  const hasBox = (screen: string): boolean => readInputBox(screen) !== null;
  const draft = async (): Promise<string | null> => readInputBox(await link.screen({ typedOnly: true }));
  if (await draft()) {
    // Claude Code gives a stashed draft back once the next prompt has been sent.
    await link.press(["C-s"], hasBox);
    for (const giveUpAt = Date.now() + STASH_PATIENCE_MS; await draft(); await sleep(100)) {
      if (Date.now() > giveUpAt) throw new UserError("someone has left a draft in its input box.", 1);
    }
  }
  // Enter would only add a line after a backslash, or complete a name after an @. Lines that are pasted together
  // would reach the model marked as text to be wary of.
  await link.paste(/(\\|@\S*)$/.test(text) ? `${text} ` : text, hasBox, "C-j");
  for (const giveUpAt = Date.now() + STASH_PATIENCE_MS; !await draft() && Date.now() < giveUpAt;) await sleep(100);
  await link.press(["Enter"], (screen) => Boolean(readInputBox(screen)));
}
