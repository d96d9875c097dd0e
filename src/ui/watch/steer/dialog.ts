import type { Answer, LoggedRequest } from "../../../model/state/requests.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import type { DrawContext } from "../../cards/layout.ts";
import { isTyped, type Key, rowsMoved } from "../keys.ts";
import { type DialogState, dialogView } from "./dialog-view.ts";
import { isOffered, whyUnavailable } from "./hints.ts";
import { isAvailable } from "../../../actions/available-actions.ts";

/** No key acts until the dialog has been on screen, and the keyboard still, for this long. */
export const ARMING_MS = 500;
const MAX_DRAFT = 20_000;

export type Order = { kind: "stop" | "merge" | "discard" } | { kind: "send"; text: string } | {
  kind: "answer";
  id: string;
  answer: Answer;
};

export interface Press {
  key: Key;
  /** False for a key that was pasted or came in one read with others. */
  alone: boolean;
  now: number;
}

/** Shows what answering, prompting or stopping one run will do, and turns a deliberate key into the order for exactly that. */
export class Dialog {
  readonly #state: DialogState;
  #extent = { page: 1, furthest: 0 };
  #armedAt = Infinity;
  #seenAll = false;

  /** `unsent` is a prompt that was written earlier and never taken. */
  constructor(entry: RunEntry, wish: DialogState["wish"], unsent = "") {
    const phase = wish === "answer" ? "reading" : "asking";
    this.#state = {
      entry,
      wish,
      phase,
      request: null,
      draft: wish === "send" ? unsent : null,
      denies: false,
      scroll: 0,
      note: "",
    };
  }

  get entry(): RunEntry {
    return this.#state.entry;
  }

  /** The prompt that is being written, if this dialog is for one. */
  get prompt(): string | null {
    return this.#state.wish === "send" ? this.#state.draft : null;
  }

  /** The request that this dialog is about from now on, whatever is asked later. */
  show(request: LoggedRequest): void {
    if (this.#state.phase !== "reading") return;
    Object.assign(this.#state, { request, phase: "asking", draft: request.kind === "input" ? "" : null });
  }

  fail(why: string): void {
    Object.assign(this.#state, { phase: "over", note: why });
  }

  /** Call after each poll. Null says that the record is gone. */
  update(entry: RunEntry | null): void {
    const state = this.#state;
    state.entry = entry ?? state.entry;
    if (state.phase !== "asking") return;
    const { request } = state;
    if (!entry) this.fail("The record is gone. Nothing was done.");
    // A prompt that is half written outlasts a change of health.
    else if (state.wish === "send") return;
    else if (state.wish === "merge" || state.wish === "discard") {
      if (!isOffered(entry, state.wish)) this.fail(whyUnavailable(entry, state.wish));
    } else if (!(request ? entry.open && entry.health !== "offline" : isAvailable(entry, "stop"))) {
      this.fail(`The run is now ${entry.health}. Nothing was done.`);
    } else if (
      request && !(isAvailable(entry, "answer") && entry.state!.requests.some(({ id }) => id === request.id))
    ) {
      this.fail(`Request ${request.id} is no longer open. Nothing was sent.`);
    }
  }

  view(context: DrawContext, height: number, now: number): string[] {
    const { rows, page, furthest } = dialogView(this.#state, context, height);
    this.#extent = { page, furthest };
    if (this.#state.phase === "asking") {
      if (this.#armedAt === Infinity) this.#armedAt = now + ARMING_MS;
      this.#seenAll ||= page > 0 && this.#state.scroll >= furthest;
    }
    return rows;
  }

  key(press: Press): Order | "close" | null {
    const state = this.#state;
    const { key, alone, now } = press;
    const isAsking = state.phase === "asking";
    const isTyping = isAsking && state.draft !== null;
    if (isAsking) state.note = "";
    if (key === "escape" && isTyping && state.request?.kind === "permission") {
      Object.assign(state, { draft: null, denies: false });
      return null;
    }
    if (key === "escape" || (!isTyping && alone && key === "q") || (state.phase === "over" && key === "enter")) {
      return "close";
    }
    if (!(isTyping && (isTyped(key) || key === "ctrl+u")) && this.#scroll(key)) return null;
    if (!isAsking) return null;
    const isDeliberate = alone && now >= this.#armedAt;
    const meant = isTyping ? this.#typed(press) : this.#chosen(key);
    // Stray keys mean that someone is typing at something else, so the wait starts again.
    if (this.#armedAt !== Infinity && (now < this.#armedAt || !isTyping && (!alone || meant === null))) {
      this.#armedAt = now + ARMING_MS;
    }
    if (meant === null || meant === "close") return isDeliberate ? meant : null;
    if (!isDeliberate) state.note = "That was pasted or typed ahead, so it did nothing. Press the key again.";
    else if (meant !== "message" && meant.kind === "send" && !isOffered(state.entry, "send")) {
      state.note = `${whyUnavailable(state.entry, "send")} Nothing was sent.`;
    } else if (meant === "message") Object.assign(state, { draft: "", denies: true });
    else if (meant.kind === "answer" && meant.answer.how === "allow" && !this.#seenAll) {
      state.note = "There is more of the request. Scroll to its end before you allow it.";
    } else {
      state.phase = "working";
      return meant;
    }
    return null;
  }

  #scroll(key: Key): boolean {
    const { page, furthest } = this.#extent;
    const rows = rowsMoved(key, Math.max(1, page));
    this.#state.scroll = Math.max(0, Math.min(furthest, Math.min(this.#state.scroll, furthest) + rows));
    return rows !== 0;
  }

  #chosen(key: Key): Order | "message" | "close" | null {
    const { wish } = this.#state;
    if (wish !== "answer" && wish !== "send") return key === "y" ? { kind: wish } : key === "n" ? "close" : null;
    if (key === "y") return this.#answer({ how: "allow" });
    if (key === "n") return this.#answer({ how: "deny", message: null });
    return key === "m" ? "message" : null;
  }

  #typed({ key, alone }: Press): Order | null {
    const state = this.#state;
    const draft = state.draft!;
    const text = draft.trim();
    if (key === "enter" && alone) {
      if (state.denies) return this.#answer({ how: "deny", message: text || null });
      if (text !== "" && state.wish === "send") return { kind: "send", text };
      return text === "" ? null : this.#answer({ how: "reply", text });
    }
    const lineEnd = state.wish === "send" ? "\n" : " ";
    const added = isTyped(key) ? key : key === "enter" ? lineEnd : key === "tab" && !alone ? " " : "";
    if (added && draft.length >= MAX_DRAFT) {
      state.note = `That is as long as ${state.wish === "send" ? "a prompt" : "an answer"} can be here.`;
    } else if (added) state.draft = draft + added;
    else if (key === "backspace") state.draft = [...draft].slice(0, -1).join("");
    else if (key === "ctrl+u") state.draft = "";
    else if (key === "tab" && state.request?.kind === "input") state.denies = !state.denies;
    return null;
  }

  #answer(answer: Answer): Order {
    return { kind: "answer", id: this.#state.request!.id, answer };
  }
}
