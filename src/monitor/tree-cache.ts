// Finds the passes that have gone stale. Hashing a checkout is costly, so few are hashed, and seldom.

import { entryAssurance, type RunEntry } from "./entry.ts";
import { describeSuccess } from "../model/health/judge-ended.ts";
import { isStale } from "../model/state/assurance.ts";
import { fileInfo } from "../base/os/files.ts";
import { gitTopLevel, peekWorkingTree } from "../base/os/git.ts";
import { truncateLine } from "../base/text/sanitise.ts";

/** Only this many of the newest passes are compared. */
const MAX_RUNS = 100;
const AT_ONCE = 4;
/** One refresh starts on no more checkouts after this long. */
const BUDGET_MS = 1000;
const MIN_REST_MS = 15_000;
/** A checkout rests at least this many times as long as it took. */
const REST_FACTOR = 500;

/** What the checkouts of this computer's checked runs hold now. */
export class TreeCache {
  /** By an entry's key, since a tree from before a run's end says nothing of that run. */
  readonly #trees = new Map<string, string | null>();
  readonly #restsUntil = new Map<string, number>();
  /** Searching ten thousand runs at every poll would be most of an idle viewer's work. */
  #found: { among: readonly RunEntry[]; passes: RunEntry[] } | null = null;

  /** Hashes the checkouts that are due, each once. `entries` are newest first. Says whether anything has changed. */
  async refresh(entries: readonly RunEntry[]): Promise<boolean> {
    const began = performance.now();
    if (this.#found?.among !== entries) {
      this.#found = { among: entries, passes: entries.values().filter(canGoStale).take(MAX_RUNS).toArray() };
    }
    const { passes } = this.#found;
    const keys = new Set(passes.map(({ key }) => key));
    let changed = false;
    for (const key of this.#trees.keys()) if (!keys.has(key)) changed = this.#trees.delete(key);
    const due = [...Map.groupBy(passes, findCheckout)].filter(([folder, runs]) =>
      runs.some(({ key }) => !this.#trees.has(key)) || (this.#restsUntil.get(folder ?? "") ?? 0) <= began
    );
    const work = async (): Promise<void> => {
      for (let next; performance.now() - began < BUDGET_MS && (next = due.shift());) {
        const [folder, runs] = next;
        const started = performance.now();
        const tree = folder === null ? null : await peekWorkingTree(folder);
        const now = performance.now();
        if (folder !== null) this.#restsUntil.set(folder, now + Math.max(MIN_REST_MS, REST_FACTOR * (now - started)));
        for (const { key } of runs) {
          changed ||= (this.#trees.get(key) ?? null) !== tree;
          this.#trees.set(key, tree);
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return changed;
  }

  /** The entry with what is known of its files. */
  apply(entry: RunEntry): RunEntry {
    const treeNow = this.#trees.get(entry.key);
    if (!treeNow || !canGoStale(entry)) return entry;
    if (!isStale(entry.state, treeNow)) return { ...entry, treeNow };
    return { ...entry, treeNow, reason: truncateLine(`${describeSuccess(entry.state!, treeNow)}.`, 400) };
  }
}

/** Compares the files of a few runs once. */
export async function compareFiles(entries: readonly RunEntry[]): Promise<RunEntry[]> {
  const trees = new TreeCache();
  await trees.refresh(entries);
  return entries.map((entry) => trees.apply(entry));
}

/** Work that has been merged or discarded no longer lives in its folder. */
function canGoStale(entry: RunEntry): boolean {
  const { state, machine } = entry;
  return Boolean(state?.verification?.tree) && !machine.remote && entryAssurance(entry) !== null &&
    state!.verification!.status === "passed" && (state!.disposition?.status ?? "not-merged") === "not-merged";
}

/** Null for a folder that has gone, which must not be taken for a checkout above it. */
function findCheckout({ state }: RunEntry): string | null {
  const { worktree, project } = state!;
  if (worktree) return fileInfo(`${worktree.path}/.git`) && worktree.path;
  return project.dir?.startsWith("/") && fileInfo(project.dir) ? gitTopLevel(project.dir) : null;
}
