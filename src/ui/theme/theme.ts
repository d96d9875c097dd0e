import { HEALTHS } from "../../model/health/health.ts";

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

/** The keys of `words.states`: every health, and the words that came before health did. */
export const STATE_WORDS = [
  ...HEALTHS,
  ...["success", "error", "exited", "ended", "running", "waiting", "starting", "no_signal", "dialing"],
] as const;
export type StateWord = typeof STATE_WORDS[number];

/** The words that stand in rows, by their keys in a theme file. An empty word is left out of its row. */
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

/** The words of the base look, each of which a theme may replace. */
export const BASE_WORDS = {
  ...ROW_WORDS,
  header: { task: "task", cwd: "cwd", agent: "run", output: "output", liftoff: "", countdown: "" },
  /** Only those that a theme has given. */
  states: {} as { readonly [Key in StateWord]?: string },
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
