import { entryJson, type RunEntry, runHandle } from "../monitor/entry.ts";
import { homeFolder, MAX_FILE_BYTES } from "../store/record/layout.ts";
import { parseState } from "../model/state/parse-state.ts";
import { fileInfo, listFolder, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly } from "../base/os/files.ts";
import type { Notifier } from "../recorder/notify/notifier.ts";
import { runTitle } from "../recorder/notify/health-changes.ts";

/** A crash stops needing a person after a day, so an older note of one is of no more use. */
const REMEMBER_MS = 7 * 24 * 3_600_000;

/**
 * A dead recorder cannot say that it died, so whoever sees it first does. It runs this user's own notifier, never one
 * that a record names, and remembers outside the records, which watching must not touch.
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
      const crash = `${boot}-${pid}-${started}`.replace(/[^\w-]/g, "_").slice(0, 200);
      if (this.#seen.has(crash) || !this.#claim(crash)) continue;
      const part = await machine.read(snapshot.dir, "state", 0, MAX_FILE_BYTES).catch(() => null);
      const text = new TextDecoder().decode(part?.bytes);
      const json = entryJson(entry, parseState(text).state ? text : JSON.stringify(state));
      this.#notifier.notify({ run: runHandle(entry), title: runTitle(state), health, reason, json });
    }
  }

  /** Of several viewers, only one can create the note. With nowhere to keep notes, twice is better than never. */
  #claim(crash: string): boolean {
    this.#seen.add(crash);
    try {
      const folder = `${homeFolder()}/announced`;
      Deno.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
      Deno.writeTextFileSync(`${folder}/${crash}`, "", { createNew: true, mode: PRIVATE_FILE });
      for (const { name } of listFolder(folder)) {
        if (Date.now() - (fileInfo(`${folder}/${name}`)?.mtime?.getTime() ?? Infinity) > REMEMBER_MS) {
          removeQuietly(`${folder}/${name}`);
        }
      }
      return true;
    } catch (error) {
      return !(error instanceof Deno.errors.AlreadyExists);
    }
  }
}
