import type { Health } from "../../model/health/health.ts";
import { isMachineRow, type Overview, type RunEntry, wasFolded } from "../../monitor/entry.ts";
import { wasNeverStarted } from "../../model/queue.ts";

const KEPT = 50;

/** A run taking on a health. */
export interface Change {
  at: number;
  entry: RunEntry;
  /** Null for a run that was not known before. */
  from: Health | null;
}

/** The feed, newest first, with what happened between two polls added. */
export function withChanges(
  feed: readonly Change[],
  before: Overview,
  after: Overview,
  now: number,
): readonly Change[] {
  const known = new Map(before.current.map(({ key, health }) => [key, health]));
  const historyMoved = before.history !== after.history;
  if (historyMoved) { for (const { key, health } of before.history) known.set(key, health); }
  // What a machine holds when it first answers is not news.
  const unheard = new Set(before.current.filter(isMachineRow).map(({ machine }) => machine));
  const queueNews = new Set<string>();
  const changes = (historyMoved ? [...after.current, ...after.history] : after.current).flatMap((entry) => {
    const from = known.get(entry.key) ?? null;
    const isSettingUp = entry.kind === "run" && !entry.state;
    if (from === null && (unheard.has(entry.machine) && !isMachineRow(entry) || isSettingUp)) return [];
    if (from === entry.health || (from === null && wasFolded(entry, before.folded))) return [];
    // What befalls many waiting tasks at once is one piece of news.
    if (wasNeverStarted(entry.state)) {
      const news = `${entry.machine.name} ${entry.reason}`;
      if (queueNews.has(news)) return [];
      queueNews.add(news);
    }
    return { at: now, entry, from };
  });
  return changes.length === 0 ? feed : [...changes, ...feed].slice(0, KEPT);
}
