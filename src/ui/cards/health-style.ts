import { type Assurance, ASSURANCES } from "../../model/state/assurance.ts";
import { assuranceStyle } from "./assurance-style.ts";
import { type Health, HEALTHS, isAlarm } from "../../model/health/health.ts";
import { type Look, type Marks, type Paint, unpainted } from "../theme/look.ts";
import type { Role } from "../theme/theme.ts";

const STYLES: Record<Health, [mark: keyof Marks, role: Role | null]> = {
  blocked: ["wait", "warn"],
  crashed: ["error", "err"],
  stalled: ["warn", "warn"],
  offline: ["warn", "err"],
  failed: ["error", "err"],
  unconfirmed: ["unknown", "warn"],
  // In the terminal's own colour, since a theme could make its dim unreadable.
  unknown: ["unknown", null],
  working: ["active", "accent"],
  limited: ["idle", "accent"],
  idle: ["idle", "dim"],
  queued: ["pending", "dim"],
  cancelled: ["warn", "dim"],
  done: ["done", "ok"],
};

export interface HealthStyle {
  mark: string;
  /** The theme's word. It is never empty, and never the name of another health. */
  word: string;
  plain: Health;
  /** For where there is room for one word: an alarm goes by its plain name, whatever the theme says. */
  brief: string;
  /** The same, with the theme's word after an alarm's. */
  full: string;
  paint: Paint;
}

/** How a health is drawn, in every view. */
export function healthStyle(health: Health, look: Look, assurance: Assurance | null = null): HealthStyle {
  const assured = assuranceStyle(assurance, look);
  if (assured) return { ...assured, plain: health, brief: assured.word, full: assured.word };
  const [mark, role] = STYLES[health];
  const themed = look.words.states[health];
  const word = !themed || [...HEALTHS, ...ASSURANCES].some((name) => name === themed.toLowerCase() && name !== health)
    ? health
    : themed;
  const brief = isAlarm(health) && word.toLowerCase() !== health ? health : word;
  const full = brief === word ? word : `${brief} (${word})`;
  return { mark: look.marks[mark], word, plain: health, brief, full, paint: role ? look.paint[role] : unpainted };
}
