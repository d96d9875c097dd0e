// How a health is drawn: always a shape and a word, so that colour is never the only sign.
import type { VNode } from "preact";
import type { Health } from "../../../model/health/health.ts";
import type { PageRow } from "../protocol.ts";
import { useConnection } from "./connection.ts";

const RING = "M8 1.75a6.25 6.25 0 1 0 .01 0";
const ICONS = {
  ask: `${RING}M6.4 5.8v4.4M9.6 5.8v4.4`,
  cross: `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  alert: "M8 2l6.5 11.5h-13zM8 6.8v2.4M8 11.4v.01",
  off: `${RING}M3.7 12.3l8.6-8.6`,
  query: `${RING}M6.3 6.4c.3-2 3.4-1.8 3.4 0C9.7 7.6 8 7.6 8 8.8M8 11.2v.01`,
  pulse: "M1.5 8h3l2-5 3 10 2-5h3",
  clock: `${RING}M8 5v3l2 1.5`,
  rest: `${RING}M5.5 8h5`,
  ring: RING,
  tick: "M3 8.5l3.2 3.2L13 4.8",
  shield: "M8 1.5l5.5 2v4c0 3.5-2.5 6-5.5 7-3-1-5.5-3.5-5.5-7v-4zM5.7 8l1.7 1.7 3-3.3",
  dot: "M8 6.5a1.5 1.5 0 1 0 .01 0M8 8v.01",
};

export type Tone = "accent" | "ok" | "warn" | "err" | "calm" | "plain";
export type Icon = keyof typeof ICONS;
type Judged = Pick<PageRow, "health"> & Partial<Pick<PageRow, "assurance" | "since">>;

const STYLES: Record<Health | "checked" | "stale" | "doubted", [Tone, Icon]> = {
  blocked: ["warn", "ask"],
  crashed: ["err", "cross"],
  stalled: ["warn", "alert"],
  offline: ["err", "off"],
  failed: ["err", "cross"],
  unconfirmed: ["warn", "query"],
  unknown: ["plain", "query"],
  working: ["accent", "pulse"],
  limited: ["accent", "clock"],
  idle: ["calm", "rest"],
  queued: ["calm", "ring"],
  cancelled: ["calm", "off"],
  done: ["ok", "tick"],
  checked: ["ok", "shield"],
  stale: ["warn", "alert"],
  doubted: ["warn", "alert"],
};

/** As in the terminal, a success that is only claimed keeps the word `done`. */
export function healthWord({ health, assurance }: Judged): keyof typeof STYLES {
  return assurance && assurance !== "claimed" ? assurance : health;
}

export function healthStyle(row: Judged): [Tone, Icon] {
  return STYLES[healthWord(row)];
}

export function toneOf(row: Judged): Tone {
  return healthStyle(row)[0];
}

export function Badge({ tone, icon, word, note }: { tone: Tone; icon: Icon; word?: string; note?: string }): VNode {
  return (
    <span class={`health ${tone}`}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
      {word} {note && <span class="dim">{note}</span>}
    </span>
  );
}

/** A health, and for how long it has held. */
export function HealthBadge({ row, count }: { row: Judged; count?: number }): VNode {
  const { now } = useConnection();
  const word = healthWord(row);
  const [tone, icon] = STYLES[word];
  return (
    <Badge
      tone={tone}
      icon={icon}
      word={count ? `${count} ${word}` : word}
      note={row.since ? age(now - row.since) : ""}
    />
  );
}

/** `42s`, `3m`, `5h`, `2d`. */
export function age(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  const [size, unit] = ([[86_400, "d"], [3600, "h"], [60, "m"]] as const).find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function needsPhrase(count: number): string {
  return `${count} ${count === 1 ? "needs" : "need"} you`;
}
