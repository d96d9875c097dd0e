// Answers and prompts an interactive Copilot by its keyboard. A hook that waited would hide the dialog from the person.
import { UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import type { Answer } from "../../model/state/requests.ts";
import type { AgentLink } from "../interactive/adapter.ts";
import type { OpenPrompt } from "../interactive/turn-state.ts";
import { type Dialog, hasStash, holdsText, readDialog, readInputBox, squeeze } from "./screen.ts";

const DRAW_MS = 6000;
const LOOK_MS = 100;
/** Copilot turns a paste of over 20 kB into a file, which the model may never read. These have at most 18. */
const PIECES = /(?:\p{ASCII}{1,4}|[^]){1,4500}/gu;
/** Copilot's own commands, its shell and its delegation to the cloud. A leading space does not disarm them. */
const COMMAND = /^[/!&]|^([?$]|help|exit|exit print|quit)$/i;
const DRAFT_IN_THE_WAY = "someone has left a draft in its input box. Send or clear that in its terminal.";
const RUN_QUESTION = "Doyouwanttorunthiscommand?";

export async function answerByKeys(request: OpenPrompt, answer: Answer, link: AgentLink): Promise<void> {
  if (answer.how !== "allow" && answer.how !== "deny") throw new UserError("it takes only allow or deny.", 1);
  const isAlone = (await link.refresh()).requests.length === 1;
  const shows = (check: (dialog: Dialog) => boolean) => (screen: string): boolean => {
    const dialog = readDialog(screen);
    return dialog !== null && isDialogOf(request, dialog, isAlone) && check(dialog);
  };
  // On the last choice, keys are typed into its message.
  const isUntouched = shows(({ cursor, choices }) => cursor < choices.length - 1);
  const dialog = readDialog(
    await waitForScreen(
      link,
      isUntouched,
      "its terminal does not show that request, or someone is answering it there.",
    ),
  )!;
  if (answer.how === "allow") {
    if (dialog.choices[0] !== "Yes") {
      throw new UserError("it offers no approval for this once. Answer in its terminal.", 1);
    }
    return await link.press(["1"], (screen) => isUntouched(screen) && readDialog(screen)?.choices[0] === "Yes");
  }
  const message = sanitise(answer.message ?? "").replace(/\s+/g, " ").trim();
  if (message === "") return await link.press(["Escape"], isUntouched);
  if (!dialog.choices.at(-1)!.startsWith("No,andtellCopilot")) {
    throw new UserError("this dialog takes no message. Deny it without one.", 1);
  }
  const last = dialog.choices.length;
  const isOnLast = shows(({ cursor }) => cursor === last - 1);
  await link.press([String(last)], isUntouched);
  await waitForScreen(link, isOnLast, "its dialog did not open the field for a message.");
  await link.paste(message, isOnLast);
  await link.press(["Enter"], isOnLast);
}

export async function promptByKeys(prompt: string, link: AgentLink): Promise<void> {
  const text = sanitise(prompt.replace(/\r\n?/g, "\n")).trim();
  if (COMMAND.test(text)) {
    throw new UserError("Copilot would take that text as a command of its own. Put a word before it.", 1);
  }
  const hasBox = (screen: string): boolean => readInputBox(screen) !== null;
  const isEmpty = (screen: string): boolean => readInputBox(screen) === "";
  const hasText = (screen: string): boolean => holdsText(screen, text);
  const screen = await waitForScreen(link, hasBox, "its terminal does not show its input box.");
  if (!isEmpty(screen)) {
    // Copilot puts a stashed draft back after the next prompt, but has room for only one.
    if (hasStash(screen)) throw new UserError(DRAFT_IN_THE_WAY, 1);
    await link.press(["C-s"], (now) => Boolean(readInputBox(now)) && !hasStash(now));
    await waitForScreen(link, isEmpty, DRAFT_IN_THE_WAY);
  }
  // After a last word such as @file, Enter would go to a list of suggestions.
  const pieces = (/(^|\s)[@#/]\S*$/.test(text) ? `${text} ` : text).match(PIECES) ?? [];
  for (const [at, piece] of pieces.entries()) {
    await link.paste(piece, at === 0 ? isEmpty : hasText);
    await waitForScreen(link, hasText, "the text did not appear in its input box, so it was not sent.");
  }
  await link.press(["Enter"], hasText);
  // A busy Copilot can miss that key. The second is pressed only if it still rests with the text in its box.
  await waitForScreen(link, (now) => !hasText(now), "").catch(() => link.press(["Enter"], hasText)).catch(() => {});
}

/** A command is known by its text. Any other dialog must be the only one that Copilot has open. */
function isDialogOf({ command }: OpenPrompt, { text, choices, cursor }: Dialog, isAlone: boolean): boolean {
  if (cursor < 0 || !choices[0]?.startsWith("Yes") || text.includes("Doyoutrust")) return false;
  if (!text.includes(RUN_QUESTION)) return isAlone;
  if (command === null) return false;
  const shown = text.slice(0, Math.max(0, text.lastIndexOf("╰╯")));
  // The start of a long command can be above the top of the window.
  return shown.endsWith(`╭╮${squeeze(command)}`) || (isAlone && shown !== "" && squeeze(command).endsWith(shown));
}

/** The screen is drawn a little after the session file is written. */
async function waitForScreen(link: AgentLink, isRight: (screen: string) => boolean, problem: string): Promise<string> {
  for (const end = performance.now() + DRAW_MS; performance.now() < end; await sleep(LOOK_MS)) {
    const screen = await link.screen();
    if (isRight(screen)) return screen;
  }
  throw new UserError(problem, 1);
}
