import type { Capabilities } from "../../base/text/capabilities.ts";
import type { Egg, Role, StateWord, Theme } from "./theme.ts";

export type { Role };

/** Colours one piece of text and ends with a reset, so painted pieces are joined and never nested. */
export type Paint = (text: string) => string;

/** Everything that decides how a run is drawn. A theme is this with some of its parts replaced. */
export interface Look {
  capabilities: Capabilities;
  paint: Readonly<Record<Role, Paint>>;
  marks: Marks;
  words: Words;
  /** What only a theme has. Null in the base look. */
  decor: Decor | null;
}

export interface Decor extends Pick<Theme, "name" | "features" | "gauge" | "background"> {
  /** Whether anything may move: only in a loud watcher. */
  motion: boolean;
  glyphs:
    & Record<"trail" | "ahead" | "gaugeOpen" | "gaugeClose", string>
    & Record<"sky" | "field" | "orbit", readonly string[]>;
  /** Empty when the feature is off. */
  callsigns: readonly string[];
  runPaints: readonly Paint[];
  /** Empty when eggs are off. */
  eggs: { readonly [Id in Egg]?: string };
}

export type Marks = Readonly<Record<keyof typeof UNICODE_MARKS, string>>;

/** Keyed as in a theme file. An empty word is left out of its row. */
export interface Words extends Readonly<Record<keyof typeof ROW_WORDS, string>> {
  readonly header: Readonly<Record<"task" | "cwd" | "agent" | "output" | "liftoff" | "countdown", string>>;
  /** Only those that a theme has given. */
  readonly states: { readonly [Key in StateWord]?: string };
  readonly columns: Readonly<
    Record<"machine" | "ship" | "state" | "project" | "agent" | "plan" | "elapsed" | "now", string>
  >;
  readonly report: Readonly<Record<"success" | "failed" | "error" | "cancelled" | "exited" | "ended", string>>;
}

const UNICODE_MARKS = {
  active: "▸",
  done: "✓",
  /** A finished plan item, which a theme may draw differently from a finished tool. */
  lit: "✓",
  error: "✗",
  warn: "!",
  wait: "~",
  unknown: "?",
  pending: "·",
  idle: "·",
  tool: "·",
  separator: "·",
  dropped: "–",
  dash: "—",
  ellipsis: "…",
  cardOpen: "┌─",
  cardClose: "└─",
  side: "│",
  divider: "──",
  rule: "─",
  /** Goes before the word of a `[run]` row. */
  launch: "",
  /** Goes before a step in the watcher. */
  step: "",
};

const ASCII_MARKS: Marks = {
  active: ">",
  done: "+",
  lit: "+",
  error: "x",
  warn: "!",
  wait: "~",
  unknown: "?",
  pending: ".",
  idle: ".",
  tool: "-",
  separator: "-",
  dropped: "-",
  dash: "-",
  ellipsis: "...",
  cardOpen: "+-",
  cardClose: "+-",
  side: "|",
  divider: "--",
  rule: "-",
  launch: "",
  step: "",
};

export const ROW_WORDS = {
  tool: "",
  done: "",
  error: "",
  warn: "",
  note: "",
  result_ok: "",
  think: "think",
  wait: "waiting",
  step: "now",
  plan: "plan",
  run: "run",
  metric: "metric",
  stage: "stage",
  altitude: "plan",
  quiet: "quiet",
  eta: "ETA",
  heartbeat: "last line",
  fleet_title: "agent-stream",
  report_title: "report",
};

export const BASE_WORDS: Words = {
  ...ROW_WORDS,
  header: { task: "task", cwd: "cwd", agent: "run", output: "output", liftoff: "", countdown: "" },
  states: {},
  columns: {
    machine: "MACHINE",
    ship: "",
    state: "STATE",
    project: "PROJECT",
    agent: "AGENT",
    plan: "PLAN",
    elapsed: "ELAPSED",
    now: "NOW",
  },
  report: {
    success: "done",
    failed: "failed",
    error: "failed",
    cancelled: "cancelled",
    exited: "exited",
    ended: "ended",
  },
};

export const unpainted: Paint = (text) => text;

/** A paint from SGR parameters, such as `1;36`. */
export function sgr(parameters: string): Paint {
  const open = `\x1b[${parameters}m`;
  return (text) => text === "" ? "" : `${open}${text}\x1b[0m`;
}

/** Uses the terminal's own palette at every depth, so that it suits light and dark backgrounds alike. */
export function baseLook(capabilities: Capabilities): Look {
  const style = (parameters: string): Paint => capabilities.depth === "none" ? unpainted : sgr(parameters);
  const accent = style("36");
  const dim = style("2");
  return {
    capabilities,
    paint: {
      accent,
      dim,
      ok: style("32"),
      warn: style("33"),
      err: style("31"),
      title: style("1"),
      think: dim,
      sky: dim,
      egg: accent,
    },
    marks: capabilities.unicode ? UNICODE_MARKS : ASCII_MARKS,
    words: BASE_WORDS,
    decor: null,
  };
}
