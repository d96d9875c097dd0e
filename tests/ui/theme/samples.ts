import { parseTheme } from "../../../src/ui/theme/parse-theme.ts";
import type { Capabilities } from "../../../src/base/text/capabilities.ts";
import { EGGS, THEME_SCHEMA } from "../../../src/ui/theme/theme.ts";
import { type Surface, themedLook } from "../../../src/ui/theme/themed-look.ts";

/** A theme for exact checks, so that the built-in ones are free to change. Each egg's text is its id. */
export const FIXTURE = {
  schema: THEME_SCHEMA,
  name: "fixture",
  description: "For tests",
  colors: { accent: { hex: "#3366cc", ansi256: 33, ansi: 6 }, egg: { ansi: 5 }, ships: [{ ansi: 2 }, { ansi: 3 }] },
  glyphs: { unicode: { lit: "●", pending: "○", trail: "=", ahead: "-", launch: "^", sky: ".*", field: "_o#" } },
  words: {
    tool: "burn",
    error: "anomaly",
    altitude: "height",
    report_title: "debrief",
    header: { task: "goal", cwd: "pad", agent: "crew", output: "log", liftoff: "away", countdown: "4 3 2 1" },
    report: { success: "Landed", failed: "Lost" },
  },
  background: { kind: "grid", density: 5 },
  gauge: "trajectory",
  features: { callsigns: true, launch_header: true, mission_report: true },
  callsigns: { names: [..."ABCDEFGHIJKLMNOP"] },
  eggs: Object.fromEntries(EGGS.map((id) => [id, id])),
};

export function fixtureLook(
  changes: object = {},
  { depth = "16" as Capabilities["depth"], surface = "pane" as Surface, eggs = true } = {},
) {
  const theme = parseTheme("fixture.json", { ...FIXTURE, ...changes });
  return themedLook(theme, { depth, unicode: true, isTerminal: true }, { surface, motion: true, eggs });
}

export function uncoloured(text: string | null) {
  // deno-lint-ignore no-control-regex
  return (text ?? "").replace(/\x1b\[[\d;]*m/g, "");
}
