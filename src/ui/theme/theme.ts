import type { Health } from "../../model/health/health.ts";

export const THEME_SCHEMA = "agent-stream/theme/1";

export const ROLES = ["accent", "dim", "ok", "warn", "err", "title", "think", "sky", "egg"] as const;
export const GAUGES = ["trajectory", "exposure", "dimension", "fill"] as const;
export const BACKGROUNDS = ["none", "stars", "trails", "grid", "meters", "belt"] as const;
export const FEATURES = ["callsigns", "launch_header", "mission_report", "twinkle", "holding_spinner"] as const;

/** Each is one column wide. */
export const GLYPHS = [
  ...["active", "lit", "pending", "dropped", "trail", "ahead", "gauge_open", "gauge_close"],
  ...["launch", "card_open", "card_close"],
  ...["step", "done", "error", "warn", "unknown", "wait", "sep", "ell", "rule", "side", "divider"],
] as const;
export const GLYPH_LISTS = ["sky", "field", "orbit"] as const;

export const EGGS = [
  ...["error_streak", "three_laws", "chaotic_era", "spice"],
  ...["sol", "seldon_crisis", "bugs", "amaze", "answer_42", "science_it", "seldon_approves", "midnight"],
  ...["litany", "dark_forest", "wallfacer", "fist_my_bump", "dead_channel", "callsign_1701", "hyperspace"],
] as const;

export type Role = typeof ROLES[number];
export type Egg = typeof EGGS[number];
export type Feature = typeof FEATURES[number];
export type GaugeKind = typeof GAUGES[number];
export type BackgroundKind = typeof BACKGROUNDS[number];

/** Keys of `words.states`: every health, and the words that came before health did. */
export type StateWord =
  | Health
  | "success"
  | "error"
  | "exited"
  | "ended"
  | "running"
  | "waiting"
  | "starting"
  | "no_signal"
  | "dialing";

export interface Colour {
  hex?: string;
  ansi256?: number;
  ansi?: number;
  bold?: boolean;
  faint?: boolean;
}

type Texts = Readonly<Record<string, string | undefined>>;

/** A theme file that has been checked. Every text in it is clean, on one line and of bounded width. */
export interface Theme {
  name: string;
  description: string;
  colors: { readonly [Key in Role]?: Colour } & { ships: readonly Colour[] };
  glyphs:
    & { readonly [Key in typeof GLYPHS[number]]?: string }
    & { readonly [Key in typeof GLYPH_LISTS[number]]?: readonly string[] };
  words: { rows: Texts; header: Texts; report: Texts; states: Texts; columns: Texts };
  background: { kind: BackgroundKind; density: number };
  gauge: GaugeKind | null;
  features: { readonly [Key in Feature]?: boolean };
  callsigns: readonly string[];
  eggs: { readonly [Key in Egg]?: string };
  eggsDefault: boolean;
}
