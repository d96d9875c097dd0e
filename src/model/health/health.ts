/** Every health, the most urgent first. */
export const HEALTHS = [
  "blocked",
  "crashed",
  "stalled",
  "offline",
  "failed",
  "unconfirmed",
  "unknown",
  "working",
  "limited",
  "idle",
  "queued",
  "cancelled",
  "done",
] as const;
export type Health = typeof HEALTHS[number];

/** Lower is more urgent. */
export function urgency(health: Health): number {
  return HEALTHS.indexOf(health);
}

/** Whether a health is one that calls for a person. An ended run stops calling after a while; see `RunEntry`. */
export function isAlarm(health: Health): boolean {
  return urgency(health) <= urgency("unconfirmed");
}

export interface Judgement {
  health: Health;
  /** One sentence, clean for a terminal. */
  reason: string;
  /** When the health began, in milliseconds on the clock of the record's machine. */
  since: number | null;
  /** Not ended, and not crashed. */
  open: boolean;
}
