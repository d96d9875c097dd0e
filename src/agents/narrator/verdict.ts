// How a turn ended, and how that is put on its line.
import { asNumber } from "../../base/json/narrow.ts";
import type { ResultKind } from "../../model/state/run-state.ts";

/** What a verdict may add about its turn. Anything that is not a number is left out. */
export interface TurnFigures {
  durationMs?: unknown;
  turns?: unknown;
  denied?: unknown;
  tokens?: unknown;
}

/** How a turn ended. `unconfirmed` is an ending that is known to be neither a success nor a failure. */
export type Verdict = ResultKind | "unconfirmed";

/** Agents' words for a turn that was cut short. Any word that is not here or in `resultKind` is unconfirmed. */
export const KNOWN_FAILURES = /^(error|fail|max_?(tokens|turn)|length$|refusal|content_filter)/i;

/** The figures that follow a verdict, as in `(2600ms, 15 turns)`. */
export function describeTurn(figures: TurnFigures): string {
  const [duration, turns, denied, tokens] = [figures.durationMs, figures.turns, figures.denied, figures.tokens]
    .map((figure) => asNumber(figure) === null ? null : Math.max(0, Math.round(figure as number)));
  if (duration !== null) return `(${duration}ms, ${turns ?? "?"} turns${denied ? `, ${denied} denied` : ""})`;
  if (denied) return `(${denied} denied)`;
  return tokens === null ? "" : `(${tokens} tokens)`;
}
