import { asArray, asObject, type JsonObject } from "../../../base/json/narrow.ts";

/** A terminal that outlives its turn is usually a server that never ends. Other work usually reports back. */
const TERMINAL_PATIENCE_MS = 30_000;
const WORK_PATIENCE_MS = 600_000;

export type TurnChange = { kind: "busy" | "ended" } | { kind: "background"; patienceMs: number };

/** Follows the `state_update`s of our own session after the prompt, to find the end of a protocol 2 turn. */
export class Turn {
  #phase: "prompted" | "busy" | "background" = "prompted";

  get inBackground(): boolean {
    return this.#phase === "background";
  }

  /** Null when the update changes nothing. */
  hear({ state, stopReason, background }: JsonObject): TurnChange | null {
    if (state !== "idle") {
      this.#phase = "busy";
      return { kind: "busy" };
    }
    if (this.#phase === "prompted" && typeof stopReason !== "string") return null;
    const work = asArray(background).map(asObject);
    if (stopReason === "cancelled" || stopReason === "error") return { kind: "ended" };
    // No list means "not reported", which does not say that the work is over.
    if (this.#phase === "background") return Array.isArray(background) && work.length === 0 ? { kind: "ended" } : null;
    if (work.length === 0) return { kind: "ended" };
    this.#phase = "background";
    const onlyTerminals = work.every(({ type }) => type === "terminal");
    return { kind: "background", patienceMs: onlyTerminals ? TERMINAL_PATIENCE_MS : WORK_PATIENCE_MS };
  }
}
