import type { RunEntry } from "../../monitor/entry.ts";

const MAX_DEPTH = 4;

export interface RunRow {
  entry: RunEntry;
  depth: number;
}

/**
 * Puts each run under its parent. A family stands where its first member stood, so a blocked child lifts its parent
 * and is never buried under it. Orphans and the members of a parent loop stay ordinary rows.
 */
export function nestRuns(entries: readonly RunEntry[]): RunRow[] {
  const parents = findParents(entries);
  if (parents.size === 0) return entries.map((entry) => ({ entry, depth: 0 }));
  const children = new Map<RunEntry | undefined, RunEntry[]>();
  const placed = new Set<RunEntry>();
  for (const entry of entries) {
    for (let run: RunEntry | undefined = entry; run && !placed.has(run); run = parents.get(run)) {
      placed.add(run);
      const parent = parents.get(run);
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)!.push(run);
    }
  }
  const below = (parent: RunEntry | undefined, depth: number): RunRow[] =>
    (children.get(parent) ?? []).map((entry) => ({ entry, depth: Math.min(depth, MAX_DEPTH) })).reverse();
  const rows: RunRow[] = [];
  for (let pending = below(undefined, 0), row; (row = pending.pop());) {
    rows.push(row);
    for (const child of below(row.entry, row.depth + 1)) pending.push(child);
  }
  return rows;
}

function findParents(entries: readonly RunEntry[]): Map<RunEntry, RunEntry> {
  const parents = new Map<RunEntry, RunEntry>();
  const nested = entries.filter(({ state }) => state?.parent);
  if (nested.length === 0) return parents;
  const byFolder = Map.groupBy(entries, ({ snapshot }) => snapshot?.dir);
  for (const entry of nested) {
    const candidates = byFolder.get(entry.state!.parent!.replace(/\/$/, "")) ?? [];
    const parent = candidates.find(({ machine }) => machine === entry.machine) ?? candidates[0];
    if (parent) parents.set(entry, parent);
  }
  breakLoops(parents);
  return parents;
}

function breakLoops(parents: Map<RunEntry, RunEntry>): void {
  const reachedFrom = new Map<RunEntry, RunEntry>();
  for (const start of [...parents.keys()]) {
    let run: RunEntry | undefined = start;
    if (reachedFrom.has(start)) continue;
    for (; run && !reachedFrom.has(run); run = parents.get(run)) reachedFrom.set(run, start);
    if (!run || reachedFrom.get(run) !== start) continue;
    while (run) {
      const next: RunEntry | undefined = parents.get(run);
      parents.delete(run);
      run = next;
    }
  }
}
