// Answers and prompts for a Codex that runs its own session, and so has no interface but its keyboard.

import { quoted, UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import { sanitise } from "../../base/text/sanitise.ts";
import type { Answer } from "../../model/state/requests.ts";
import type { AgentLink } from "../interactive/adapter.ts";
import type { OpenPrompt } from "../interactive/turn-state.ts";
import { recall } from "./memory.ts";
import { holdsText, isInputEmpty, readInputBox, showsApproval } from "./screen.ts";

/** Our own event, for a dialog that went when we pressed its key. */
export const DIALOG_CLOSED = "agent-stream/dialog-closed";
/** Our own event, for a dialog that turned out to be about another call than its request's. */
export const OTHER_DIALOG = "agent-stream/other-dialog";
const DRAW_PATIENCE_MS = 4000;

/** Approves this once, or refuses, which also ends the turn. */
export async function pressAnswer(request: OpenPrompt, { how }: Answer, link: AgentLink): Promise<void> {
  const talk = await link.refresh();
  const { inputs } = recall(talk);
  const input = inputs[request.call ?? ""];
  if (!input || (how !== "allow" && how !== "deny")) throw new UserError("it takes only allow or deny.", 1);
  const isShown = (screen: string): boolean => showsApproval(screen, input);
  if (!await waitForScreen(link, isShown)) {
    // Calls that run together ask in any order, and a request could only guess which was first.
    const screen = await link.screen();
    const shown = Object.keys(inputs).find((call) => call !== request.call && showsApproval(screen, inputs[call]!));
    const asked = talk.requests.find(({ call }) => call === shown);
    if (asked) {
      throw new UserError(`Codex shows request ${asked.id} first. Answer that, with --request ${asked.id}.`, 1);
    }
    if (shown) {
      await link.emit({ type: OTHER_DIALOG, request: request.id, call: shown });
      throw new UserError("Codex asks about another of its commands first, which is now the open request.", 1);
    }
  }
  await link.press([how === "allow" ? "y" : "Escape"], isShown);
  // Its status stays `blocked` when another dialog follows at once.
  if (await waitForScreen(link, (screen) => !isShown(screen))) {
    await link.emit({ type: DIALOG_CLOSED, request: request.id });
  }
}

export async function pastePrompt(text: string, link: AgentLink): Promise<void> {
  const clean = sanitise(text.replace(/\r\n?/g, "\n"));
  const first = clean.trimStart()[0] ?? "";
  if (first === "/" || first === "!") {
    throw new UserError(`Codex would run text that begins with ${quoted(first)} as a command. Put a word first.`, 1);
  }
  if (!await waitForScreen(link, isInputEmpty) && readInputBox(await link.screen())) {
    throw new UserError("someone has left a draft in its input box. Send or clear that in its terminal.", 1);
  }
  // The space closes the list that a last word such as `@file` opens, and Codex trims it.
  await link.paste(`${clean} `, isInputEmpty);
  const isPasted = (screen: string): boolean => holdsText(screen, clean);
  if (!await waitForScreen(link, isPasted)) {
    throw new UserError("the text was pasted but not sent, since its input box does not show just that text.", 1);
  }
  await link.press(["Enter"], isPasted);
}

async function waitForScreen(link: AgentLink, isRight: (screen: string) => boolean): Promise<boolean> {
  for (const deadline = Date.now() + DRAW_PATIENCE_MS; Date.now() < deadline; await sleep(150)) {
    if (isRight(await link.screen())) return true;
  }
  return false;
}
