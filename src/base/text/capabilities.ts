export type Env = Readonly<Record<string, string | undefined>>;

/** What the place we are writing to can show. */
export interface Capabilities {
  depth: "none" | "16" | "256" | "truecolor";
  unicode: boolean;
  isTerminal: boolean;
}

const NARROWEST_PANE = 40;
const WIDEST_PANE = 120;
const DEFAULT_PANE = 80;

export function detectCapabilities(env: Env, isTerminal: boolean): Capabilities {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || "";
  return { depth: colourDepth(env, isTerminal), unicode: env.TERM !== "dumb" && /utf-?8/i.test(locale), isTerminal };
}

function colourDepth(env: Env, isTerminal: boolean): Capabilities["depth"] {
  if (env.NO_COLOR || !env.TERM || env.TERM === "dumb" || env.AGENT_RUN_COLOR === "never") return "none";
  // Forced colour may end up anywhere, so it keeps to the colours that everything understands.
  if (env.AGENT_RUN_COLOR === "always") return "16";
  if (!isTerminal) return "none";
  if (env.COLORTERM === "truecolor" || env.COLORTERM === "24bit") return "truecolor";
  return env.TERM.includes("256color") ? "256" : "16";
}

/** `COLUMNS`, else the terminal's width, else 80; held to 40–120. A width of 0 means "not known". */
export function paneWidth(env: Env, terminalColumns: number | null): number {
  const asked = /^\d+$/.test(env.COLUMNS ?? "") ? Number(env.COLUMNS) : 0;
  return Math.min(WIDEST_PANE, Math.max(NARROWEST_PANE, asked || terminalColumns || DEFAULT_PANE));
}
