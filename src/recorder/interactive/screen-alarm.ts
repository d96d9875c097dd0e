import { SOURCES, type TurnState } from "../../agents/interactive/turn-state.ts";
import { Turns } from "../../agents/interactive/turns.ts";
import type { InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import type { SavedState } from "./saved-state.ts";

/** A known agent that has said nothing for this long is held up by something. */
const SILENT_START_MS = 25_000;
/** What any program's question at start-up looks like. */
const QUESTION =
  /do you trust|trust (this|the) (folder|directory|files|workspace)|\[y\/n\]|\(y\/n\)|press enter to continue/i;
const MAX_DETAIL_LINES = 60;

/** Whether the screen could tell anything that events cannot: before the first prompt, or while its alarm stands. */
export function needsScreen(talk: TurnState): boolean {
  return talk.requests.some(({ seenIn }) => seenIn === "screen") ||
    (talk.prompts === 0 && !talk.inTurn && talk.requests.length === 0);
}

/**
 * Raises or drops the alarm for a dialog that only the screen shows. Dropping it makes nothing calm by itself: the
 * run goes back to what better evidence last said, or to unknown.
 */
export function followScreen(
  turns: Turns,
  screen: string,
  adapter: InteractiveAdapter | null,
  { saved, expectsReport }: { saved: SavedState; expectsReport: boolean },
): void {
  const { talk } = turns;
  const alarm = talk.requests.find(({ seenIn }) => seenIn === "screen");
  const earlier = SOURCES.find((source) => source === alarm?.key) ?? talk.source;
  const hasReported = earlier !== "none" || (talk.source !== "screen" && talk.source !== "none");
  const lines = screen.split("\n").filter((line) => line.trim() !== "");
  const isSilent = expectsReport && !hasReported && Date.now() - saved.startedMs > SILENT_START_MS;
  const dialog = adapter?.findDialog?.(screen, talk) ??
    (!hasReported && QUESTION.test(lines.slice(adapter ? 0 : -8).join(" ").replace(/\s+/g, " "))
      ? "a question at start-up"
      : null) ??
    (isSilent ? "no report since it started, so probably a start-up dialog" : null);
  const isOverruled = talk.inTurn || talk.requests.some((request) => request !== alarm);
  if (dialog !== null && !alarm && !isOverruled) {
    turns.source = "screen";
    const request = { kind: "input", seenIn: "screen", terminalOnly: true, key: talk.source } as const;
    turns.ask(request, `${dialog}, in its terminal`, [dialog, ...lines.slice(-MAX_DETAIL_LINES)].join("\n"));
  } else if (alarm && (dialog === null || isOverruled)) {
    turns.source = talk.source === "screen" ? earlier : talk.source;
    turns.releaseSeen("screen");
  }
}
