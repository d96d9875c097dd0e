import { LineReader } from "../../../src/model/activity/line-reader.ts";
import type { DrawContext } from "../../../src/ui/cards/layout.ts";
import { type RunIdentity, type RunState, UNKNOWN_IDENTITY } from "../../../src/model/state/run-state.ts";
import { Tracker } from "../../../src/model/state/tracker.ts";
import { baseLook } from "../../../src/ui/theme/look.ts";

export const STARTED = Date.UTC(2026, 0, 1);
export const HOSTILE = "a\x1b[?1049h\x1b]0;title\x07\r\n\u202eb";
export const WIDE = "漢字とかな 🎉 한국어 ".repeat(12);

export function context({ width = 80, colour = false, unicode = true } = {}): DrawContext {
  return { look: baseLook({ depth: colour ? "16" : "none", unicode, isTerminal: true }), width, home: "/home/dev" };
}

export function activities(lines: string) {
  return new LineReader().push(lines);
}

export function stateAfter(lines: string, identity: Partial<RunIdentity> = {}): RunState {
  const project = { name: "solver", dir: "/home/dev/solver", branch: "main" };
  const tracker = new Tracker({ ...UNKNOWN_IDENTITY, format: "claude-json", project, ...identity }, STARTED);
  tracker.push(activities(lines), STARTED);
  return tracker.snapshot();
}
