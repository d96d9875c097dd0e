import type { Capabilities } from "../../base/text/capabilities.ts";
import { BASE_WORDS, type Role } from "./theme.ts";
import type { Theme } from "./parse-theme.ts";

/** Colours one piece of text and ends with a reset, so painted pieces are joined and never nested. */
export type Paint = (text: string) => string;

/** Everything that decides how a run is drawn. A theme is this with some of its parts replaced. */
export interface Look {
  capabilities: Capabilities;
  paint: Readonly<Record<Role, Paint>>;
  marks: Marks;
  words: Readonly<typeof BASE_WORDS>;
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
  /** The callsign of the one run that this look is for, where its usual one is taken. */
  spareCallsign?: string;
  /** The colours that tell runs apart: `colors.ships` in a theme file. */
  runPaints: readonly Paint[];
  /** Empty when eggs are off. */
  eggs: Theme["eggs"];
}

export type Marks = Readonly<Record<keyof typeof MARKS, string>>;

/** Each mark in Unicode, then in ASCII. */
const MARKS = {
  active: ["▸", ">"],
  done: ["✓", "+"],
  /** A finished plan item, which a theme may draw differently from a finished tool. */
  lit: ["✓", "+"],
  error: ["✗", "x"],
  warn: ["!", "!"],
  wait: ["~", "~"],
  unknown: ["?", "?"],
  pending: ["·", "."],
  idle: ["·", "."],
  tool: ["·", "-"],
  separator: ["·", "-"],
  dropped: ["–", "-"],
  dash: ["—", "-"],
  ellipsis: ["…", "..."],
  cardOpen: ["┌─", "+-"],
  cardClose: ["└─", "+-"],
  side: ["│", "|"],
  divider: ["──", "--"],
  rule: ["─", "-"],
  /** Goes before the word of a `[run]` row. */
  launch: ["", ""],
  /** Goes before a step in the watcher. */
  step: ["", ""],
};

export const unpainted: Paint = (text) => text;

/** A paint from SGR parameters, such as `1;36`. */
export function sgr(parameters: string): Paint {
  const open = `\x1b[${parameters}m`;
  return (text) => text === "" ? "" : `${open}${text}\x1b[0m`;
}

/** The look without a theme. It uses the terminal's own palette, which suits light and dark backgrounds alike. */
export function baseLook(capabilities: Capabilities): Look {
  const style = (parameters: string): Paint => capabilities.depth === "none" ? unpainted : sgr(parameters);
  const accent = style("36");
  const dim = style("2");
  const marks = Object.entries(MARKS).map(([name, [unicode, ascii]]) => [name, capabilities.unicode ? unicode : ascii]);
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
    marks: Object.fromEntries(marks) as Marks,
    words: BASE_WORDS,
    decor: null,
  };
}
