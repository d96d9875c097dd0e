import { SOURCES, type TurnState } from "../../agents/interactive/turn-state.ts";
import { Turns } from "../../agents/interactive/turns.ts";
import type { InteractiveAdapter } from "../../agents/interactive/adapter.ts";

/** What any program's question at start-up looks like. */
const QUESTION =
  /do you trust|trust (this|the) (folder|directory|files|workspace)|\[y\/n\]|\(y\/n\)|press enter to continue/i;
const MAX_DETAIL_LINES = 60;

/** Whether the screen could tell anything that events cannot. Mostly that is before the first prompt. */
export function needsScreen(talk: TurnState, adapter: InteractiveAdapter | null): boolean {
  if (talk.requests.length > 0) return talk.requests.some(({ seenIn }) => seenIn === "screen");
  return talk.inTurn ? adapter?.findTurnDialog !== undefined : talk.prompts === 0;
}

/**
 * Raises or drops the alarm for a dialog that only the screen shows. Dropping it makes nothing calm by itself: the
 * run goes back to what better evidence last said, or to unknown. `seemsHeld` is the word of a `StartWatch`.
 */
export function followScreen(
  turns: Turns,
  screen: string,
  adapter: InteractiveAdapter | null,
  seemsHeld: boolean,
): void {
  const { talk } = turns;
  const alarm = talk.requests.find(({ seenIn }) => seenIn === "screen");
  const earlier = SOURCES.find((source) => source === alarm?.key) ?? talk.source;
  const hasReported = earlier !== "none" || (talk.source !== "screen" && talk.source !== "none");
  const lines = screen.split("\n").filter((line) => line.trim() !== "");
  const findDialog = (): string | null => {
    if (talk.requests.some((request) => request !== alarm)) return null;
    if (talk.inTurn) return adapter?.findTurnDialog?.(screen) ?? null;
    const known = adapter?.findDialog?.(screen, talk) ?? null;
    if (known !== null || hasReported) return known;
    if (QUESTION.test(lines.slice(adapter ? 0 : -8).join(" ").replace(/\s+/g, " "))) return "a question at start-up";
    return adapter && seemsHeld ? "no report since it started, so probably a start-up dialog" : null;
  };
  const dialog = findDialog();
  if (dialog === null) {
    if (!alarm) return;
    turns.source = talk.source === "screen" ? earlier : talk.source;
    return turns.releaseSeen("screen");
  }
  if (dialog === alarm?.dialog) return;
  const key = talk.source === "screen" ? earlier : talk.source;
  turns.source = "screen";
  turns.release((request) => request === alarm, "withdrawn");
  const request = { kind: "input", seenIn: "screen", terminalOnly: true, key, dialog } as const;
  turns.ask(request, `${dialog}, in its terminal`, [dialog, ...lines.slice(-MAX_DETAIL_LINES)].join("\n"));
}
