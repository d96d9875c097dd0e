// OSC 7501, the Program Status Protocol, and the window title: what any program can announce to its terminal.

import { Turns } from "./turns.ts";

const STATES = ["idle", "working", "done", "blocked", "error", "clear"] as const;
const SEQUENCE = /\x1b\](0|2|7501);([^\x07\x1b]{0,4096})(?:\x07|\x1b\\)/g;
const PAIR = /^([a-z]+)[ \t]*=[ \t]*([\w.,+/=-]*)$/;
const MAX_UNFINISHED = 4200;
const MAX_PARTS = 256;

export interface ProgramStatus {
  state: typeof STATES[number];
  kind: string | null;
  message: string | null;
  /** Counts the changes of state, so that one is not missed between two looks. */
  change: number;
}

type Report = Omit<ProgramStatus, "change"> & { progress?: string };

/** Picks the title and the status out of all that a program writes to its terminal. */
export class TerminalAnnouncements {
  title: string | null = null;
  status: ProgramStatus | null = null;
  #unfinished = "";
  #whole: Report | null = null;
  readonly #blockedParts = new Map<string, Report>();
  #gist = "";

  push(piece: string): void {
    const text = this.#unfinished + piece;
    let end = 0;
    for (const match of text.matchAll(SEQUENCE)) {
      end = match.index + match[0].length;
      if (match[1] === "7501") this.#onStatus(match[2]!);
      else this.title = match[2]!;
    }
    const start = text.lastIndexOf("\x1b]");
    const isOpen = start >= end && text.length - start < MAX_UNFINISHED;
    this.#unfinished = isOpen ? text.slice(start) : text.endsWith("\x1b") ? "\x1b" : "";
  }

  #onStatus(body: string): void {
    const fields = new Map<string, string>();
    for (const pair of body.split(":")) {
      const [, key, value] = PAIR.exec(pair.trim()) ?? [];
      if (key) fields.set(key, value!);
    }
    const state = STATES.find((each) => each === fields.get("state"));
    if (!state) return;
    const [id, kind = null, progress] = ["id", "kind", "progress"].map((key) => fields.get(key));
    const report = { state, kind, progress, message: decodeMessage(fields.get("msg")) };
    // A report with an id is about one of the program's parts, and clearing one clears all that is under it.
    for (const part of this.#blockedParts.keys()) {
      const isCleared = state === "clear" && (id === undefined || part.startsWith(`${id}/`));
      if (isCleared || (part === id && state !== "blocked")) this.#blockedParts.delete(part);
    }
    if (id === undefined) this.#whole = report;
    else if (state === "blocked" && this.#blockedParts.size < MAX_PARTS) this.#blockedParts.set(id, report);
    // A part that needs a person outweighs whatever the whole says, but no part can make it calm.
    const [part] = this.#blockedParts.values();
    this.#show(part ?? this.#whole ?? (this.status && { state: "clear", kind: null, message: null }));
  }

  #show(report: Report | null): void {
    if (!report) return;
    const { state, kind, message, progress } = report;
    // A working program's message may be a clock, but its progress is real.
    const gist = JSON.stringify([state, state === "blocked" && [kind, message], state === "working" && progress]);
    this.status = { state, kind, message, change: (this.status?.change ?? 0) + Number(gist !== this.#gist) };
    this.#gist = gist;
  }
}

function decodeMessage(base64: string | undefined): string | null {
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(base64 ?? ""), (byte) => byte.charCodeAt(0))) || null;
  } catch {
    return null;
  }
}

/** Follows a program by its status reports alone. */
export function followProgramStatus(turns: Turns, status: ProgramStatus | null): void {
  const { talk } = turns;
  const seen = status && `${status.change} ${status.state}`;
  if (seen === (talk.own.programStatus ?? null)) return;
  talk.own.programStatus = seen;
  if (!status || status.state === "clear") return turns.loseTrack("it no longer reports its state");
  const { state, kind, message } = status;
  turns.source = "terminal";
  turns.release(() => true, "withdrawn");
  if (state === "working") return talk.inTurn ? turns.work() : turns.prompted(null);
  if (state === "blocked") {
    return turns.ask(
      { kind: kind === "permission" ? kind : "input", terminalOnly: true },
      message ?? "see its terminal",
    );
  }
  if (state === "error") return turns.fail(message, "error");
  return state === "done" ? turns.finish(null) : turns.endTurn();
}
