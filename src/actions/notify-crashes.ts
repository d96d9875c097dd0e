import { entryJson, type RunEntry, runHandle } from "../monitor/entry.ts";
import { MAX_FILE_BYTES } from "../store/record/layout.ts";
import { parseState } from "../model/state/parse-state.ts";
import type { Notifier } from "../recorder/notify/notifier.ts";
import { runTitle } from "../recorder/notify/health-changes.ts";
import { claimCrash } from "../store/announced-crashes.ts";

/**
 * Notifies of crashes, which a dead recorder cannot. It runs this user's own notifier, never one that a record names,
 * and remembers outside the records, which watching must not touch.
 */
export class CrashAnnouncer {
  readonly #notifier: Notifier;
  readonly #seen = new Set<string>();

  constructor(notifier: Notifier) {
    this.#notifier = notifier;
  }

  async announce(entries: readonly RunEntry[]): Promise<void> {
    if (!this.#notifier.isOn) return;
    for (const entry of entries) {
      const { machine, snapshot, state, health, reason } = entry;
      if (health !== "crashed" || !entry.needsPerson || !snapshot?.heartbeat || !state) continue;
      // The recorder names the crash, so that a watcher and a board agree on which one it is.
      const { boot, pid, started } = snapshot.heartbeat.beat;
      const crash = `${boot}-${pid}-${started}`;
      if (this.#seen.has(crash)) continue;
      this.#seen.add(crash);
      if (!claimCrash(crash)) continue;
      const part = await machine.read(snapshot.dir, "state", 0, MAX_FILE_BYTES).catch(() => null);
      const text = new TextDecoder().decode(part?.bytes);
      const json = entryJson(entry, parseState(text).state ? text : JSON.stringify(state));
      this.#notifier.notify({ run: runHandle(entry), title: runTitle(state), health, reason, json });
    }
  }
}
