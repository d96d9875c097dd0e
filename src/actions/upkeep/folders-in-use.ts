import { system } from "../../base/system/current.ts";
import { listFolder } from "../../base/os/files.ts";
import { readHeader } from "../../store/record/header-file.ts";
import { isRecord, runsFolder } from "../../store/record/layout.ts";
import { readState } from "../../store/record/status-files.ts";

/** Looking again takes at most about one part in this many of a long prune's time. */
const REST_FACTOR = 10;

/** The folders in which a run that may be live, or any process, is working. */
export class FoldersInUse {
  /** A record that may be live and does not say where it works. */
  unreadable: string | null = null;
  /** Whether a run has appeared whose folder is missing: it may be one that was just moved aside. */
  newcomerIsLost = false;
  readonly #over: Set<string>;
  #folders: string[] = [];
  #lost: Set<string> | null = null;
  #freshUntil = 0;

  /** `over` are the records that are known to need no folder. */
  constructor(over: Iterable<string>) {
    this.#over = new Set(over);
  }

  look(): this {
    const started = performance.now();
    const lost = new Set<string>();
    this.unreadable = null;
    this.#folders = system.workingFolders();
    for (const { name, isFile } of listFolder(runsFolder())) {
      const dir = `${runsFolder()}/${name}`;
      if (isFile || this.#over.has(dir) || (!isRecord(dir) && !isForbidden(dir))) continue;
      const { state } = readState(dir);
      if (state?.status === "ended") continue;
      const cwd = readHeader(dir).cwd ?? state?.project.dir;
      if (!cwd) {
        if (!state) this.unreadable = dir;
        continue;
      }
      const real = realPath(cwd);
      if (real === null) lost.add(dir);
      this.#folders.push(cwd, real ?? cwd);
    }
    this.newcomerIsLost = [...lost].some((dir) => this.#lost?.has(dir) === false);
    this.#lost = lost;
    this.#freshUntil = performance.now() + REST_FACTOR * (performance.now() - started);
    return this;
  }

  lookIfStale(): this {
    return performance.now() < this.#freshUntil ? this : this.look();
  }

  /** Whether anything works at or under a folder. */
  has(folder: string): boolean {
    const names = [folder, realPath(folder) ?? folder];
    return this.#folders.some((used) => names.some((name) => `${used}/`.startsWith(`${name}/`)));
  }
}

function realPath(path: string): string | null {
  try {
    return Deno.realPathSync(path);
  } catch {
    return null;
  }
}

function isForbidden(dir: string): boolean {
  try {
    Array.from(Deno.readDirSync(dir));
    return false;
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied;
  }
}
