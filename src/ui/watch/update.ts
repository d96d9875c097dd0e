import type { Overview } from "../../monitor/entry.ts";
import type { Explanation } from "../../actions/explain.ts";
import { HYPERSPACE_KEYS } from "../theme/easter-eggs.ts";
import { withChanges } from "./feed.ts";
import { listCapacity } from "./list-view.ts";
import { isTyped, type Key, rowsMoved } from "./keys.ts";
import { type Model, type Overlay, selectableAt, selected, withRows } from "./model.ts";
import { overlayExtent } from "./overlay-view.ts";
import type { Peek } from "./screen-feed.ts";
import { PEEK_KEY } from "./steer/hints.ts";
import { HYPERSPACE_MS } from "./decorations.ts";

const MAX_FILTER = 100;

export type Message =
  | { kind: "key"; key: Key }
  | { kind: "polled"; overview: Overview }
  | { kind: "explained"; key: string; explanation: Explanation | "gone" }
  /** Opens the view of an agent's screen. */
  | { kind: "peek"; key: string }
  | { kind: "peeked"; key: string; peek: Peek }
  /** Opens a run's view, or with null goes back to the list. */
  | { kind: "open"; key: string | null }
  /** Only the time or the size has changed. */
  | { kind: "tick" };

/** What the app is asked to do to the world. */
export type Effect = "quit" | "suspend" | "refresh" | "repaint";

export interface Moment {
  width: number;
  height: number;
  now: number;
}

type Step = [Model, Effect?];

/** Applies a message to the model, which changes nowhere else. */
export function update(before: Model, message: Message, moment: Moment): Step {
  const [applied, effect] = apply({ ...before, now: moment.now }, message, moment);
  const model = withRoomForAlarms(applied, moment);
  const capacity = listCapacity(model, moment.width, moment.height);
  // A machine's heading comes into view with its first row.
  const first = model.cursor > 0 && !model.rows[model.cursor - 1]?.entry ? model.cursor - 1 : model.cursor;
  const top = clamp(clamp(model.top, model.cursor - capacity + 1, first), 0, model.rows.length - capacity);
  return [{ ...model, top }, effect];
}

function withRoomForAlarms(model: Model, { width, height }: Moment): Model {
  const roomy = model.crowded ? withRows({ ...model, crowded: false }) : model;
  if (!model.grouped || (model.machines?.length ?? 0) < 2) return roomy;
  const lastAlarm = roomy.rows.findLastIndex(({ entry }) => entry?.needsPerson);
  return lastAlarm < listCapacity(roomy, width, height) ? roomy : withRows({ ...roomy, crowded: true });
}

function apply(model: Model, message: Message, moment: Moment): Step {
  switch (message.kind) {
    case "key":
      return keyed({ ...model, hasHadKey: true }, message.key, moment);
    case "polled": {
      const { overview } = message;
      const feed = model.overview ? withChanges(model.feed, model.overview, overview, model.now) : [];
      // A board opens as its machines answer, so until then, or until a key, the cursor has no run to stay on.
      const isOpening = !model.hasHadKey && model.overview?.current.some(({ kind }) => kind === "dialing");
      return [withRows({ ...model, overview, feed, rows: isOpening ? [] : model.rows })];
    }
    case "explained": {
      const { overlay } = model;
      const isWanted = overlay?.kind === "explanation" && overlay.key === message.key;
      return [isWanted ? { ...model, overlay: { ...overlay, explanation: message.explanation } } : model];
    }
    case "peek":
      return [{
        ...model,
        overlay: { kind: "screen", scroll: Infinity, key: message.key, screen: null, problem: null },
      }];
    case "peeked": {
      const { overlay } = model;
      const isWanted = overlay?.kind === "screen" && overlay.key === message.key;
      return [isWanted ? { ...model, overlay: { ...overlay, problem: null, ...message.peek } } : model];
    }
    case "open":
      return [{ ...model, opened: message.key }];
    case "tick":
      return [model];
  }
}

/** Handles a key, watching for the hyperspace egg. In that sequence → opens nothing and `a` toggles nothing. */
function keyed(before: Model, key: Key, moment: Moment): Step {
  const listens = before.look.decor?.eggs.hyperspace && !before.typing && !before.overlay && before.opened === null;
  const lastKeys = listens ? [...before.lastKeys, key].slice(-HYPERSPACE_KEYS.length) : [];
  const model = { ...before, lastKeys };
  const hasTyped = (count: number): boolean => lastKeys.slice(-count).join() === HYPERSPACE_KEYS.slice(0, count).join();
  if (hasTyped(HYPERSPACE_KEYS.length)) return [{ ...model, hyperspaceUntil: model.now + HYPERSPACE_MS }];
  const isPart = key === "right" && HYPERSPACE_KEYS.some((_, at) => hasTyped(at + 1));
  return isPart ? [model] : pressed(model, key, moment);
}

function pressed(model: Model, key: Key, moment: Moment): Step {
  if (key === "ctrl+c") return [model, "quit"];
  if (key === "ctrl+z") return [model, "suspend"];
  if (key === "ctrl+l") return [model, "repaint"];
  const typed = model.typing ? inFilter(model, key) : null;
  if (typed) return [typed];
  if (key === "q") return [model, "quit"];
  if (key === "?" && model.overlay?.kind !== "help") return [{ ...model, overlay: { kind: "help", scroll: 0 } }];
  if (model.overlay) return [inOverlay(model, model.overlay, key, moment)];
  const target = model.opened ?? selected(model)?.key;
  if (key === "e" && target) {
    return [{ ...model, overlay: { kind: "explanation", scroll: 0, key: target, explanation: "pending" } }];
  }
  return model.opened === null ? inList(model, key, moment) : [model];
}

function inList(model: Model, key: Key, { width, height }: Moment): Step {
  switch (key) {
    case "enter":
    case "l":
    case "right": {
      const entry = selected(model);
      return [entry?.kind === "run" && entry.snapshot ? { ...model, opened: entry.key } : model];
    }
    case "escape":
      return model.filter === "" ? [model, "quit"] : [withRows({ ...model, filter: "" })];
    case "/":
      return [{ ...model, typing: true }];
    case "a":
      return [withRows({ ...model, showsAll: !model.showsAll })];
    case "s":
    case "tab":
      return [withRows({ ...model, grouped: !model.grouped })];
    case "r":
      return [model, "refresh"];
  }
  const rows = rowsMoved(key, listCapacity(model, width, height));
  return [{ ...model, cursor: selectableAt(model.rows, model.cursor + rows, rows < 0 ? -1 : 1) }];
}

/** Null for a key that means the same while typing, such as an arrow. */
function inFilter(model: Model, key: Key): Model | null {
  const filtered = (filter: string): Model => withRows({ ...model, filter, rows: [], cursor: 0 });
  if (key === "enter") return { ...model, typing: false };
  if (key === "escape") return withRows({ ...model, filter: "", typing: false });
  if (key === "backspace") return filtered([...model.filter].slice(0, -1).join(""));
  if (key === "ctrl+u") return filtered("");
  if (key === "right") return model;
  if (!isTyped(key)) return null;
  return model.filter.length < MAX_FILTER ? filtered(model.filter + key) : model;
}

function inOverlay(model: Model, overlay: Overlay, key: Key, { width, height }: Moment): Model {
  if (["escape", "backspace", "h", "left", "enter", "e", "?", PEEK_KEY].includes(key)) {
    return { ...model, overlay: null };
  }
  const { page, furthest } = overlayExtent(model, overlay, width, height);
  const scroll = clamp(Math.min(overlay.scroll, furthest) + rowsMoved(key, page), 0, furthest);
  // An agent's latest words and its questions are at the end of its screen, so the view stays there.
  return {
    ...model,
    overlay: { ...overlay, scroll: overlay.kind === "screen" && scroll === furthest ? Infinity : scroll },
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}
