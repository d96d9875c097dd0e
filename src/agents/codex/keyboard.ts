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
const DRAW_PATIENCE_MS = 4000;

/** Approves this once, or refuses, which also ends the turn. */
export async function pressAnswer(request: OpenPrompt, { how }: Answer, link: AgentLink): Promise<void> {
  const talk = await link.refresh();
  const { inputs } = recall(talk);
  const input = inputs[request.call ?? ""];
  if (!input || (how !== "allow" && how !== "deny")) throw new UserError("it takes only allow or deny.", 1);
  const isShown = (screen: string): boolean => showsApproval(screen, input);
  if (!await waitForScreen(link, isShown)) {
    // The hooks of calls that run together can come in another order than their dialogs.
    const screen = await link.screen();
    const first = talk.requests.find(({ call }) => inputs[call ?? ""] && showsApproval(screen, inputs[call ?? ""]!));
    if (first && first.id !== request.id) {
      throw new UserError(`Codex shows request ${first.id} first. Answer that one, with --request ${first.id}.`, 1);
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
