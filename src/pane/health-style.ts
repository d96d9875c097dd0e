import type { Health } from "../health/health.ts";
import type { Look, Marks, Paint, Role } from "../theme/look.ts";

const STYLES: Record<Health, [mark: keyof Marks, role: Role]> = {
  blocked: ["wait", "warn"],
  crashed: ["error", "err"],
  stalled: ["warn", "warn"],
  offline: ["warn", "err"],
  failed: ["error", "err"],
  unconfirmed: ["unknown", "warn"],
  unknown: ["unknown", "dim"],
  working: ["active", "accent"],
  idle: ["idle", "dim"],
  cancelled: ["warn", "dim"],
  done: ["done", "ok"],
};

/** How a health is drawn, in every view. */
export function healthStyle(health: Health, look: Look): { mark: string; word: string; paint: Paint } {
  const [mark, role] = STYLES[health];
  return { mark: look.marks[mark], word: look.words.states[health] ?? health, paint: look.paint[role] };
}
