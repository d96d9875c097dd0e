/** A runs folder that is long enough to be indexed, and seeded ways to change it and to damage its indexes. */
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { fileInfo } from "../../../src/base/os/files.ts";
import { timestamp } from "../../../src/model/state/run-state.ts";
import { fileStamp, NO_STAMP } from "../../../src/store/index/fingerprint.ts";
import { FEWEST_INDEXED } from "../../../src/store/index/index-file.ts";
import { saveDisposition } from "../../../src/store/record/disposition.ts";
import { isGeneratedId } from "../../../src/store/record/run-id.ts";
import type { Dice } from "../../faults/fuzz-mutate.ts";
import { projectRoot } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { endedState, HOUR } from "../records.ts";
import { heartbeat } from "../ssh/far.ts";

export const NAMES = Array.from({ length: 12 }, (_, n) => `job-${n.toString(16)}`);
export const SESSIONS = ["s1", "s2", "s3"];
const RELEASED = `${projectRoot}/fixtures/releases/0.1.0/runs`;

export class World {
  readonly runs: string;
  /** What has been done, for the message of a failure. */
  readonly story: string[] = [];
  readonly #dice: Dice;
  readonly #home: string;
  readonly #oldIndexes: { name: string; bytes: Uint8Array }[] = [];

  /** The runs are in `home`, and the indexes in `indexFolder`. */
  constructor(dice: Dice, home: string, readonly indexFolder = `${home}/index`) {
    [this.#dice, this.#home, this.runs] = [dice, home, `${home}/runs`];
    for (let n = 0; n < FEWEST_INDEXED + 40; n++) this.#write(this.#newId());
  }

  changeRecords(): void {
    const dice = this.#dice;
    const ids = readdirSync(this.runs).sort();
    // The newest decide most answers.
    const id = dice.pick(dice.pick([ids, ids.filter(isGeneratedId).slice(-15)]));
    const dir = `${this.runs}/${id}`;
    const chosenId = dice.pick(ids.filter((id) => !isGeneratedId(id)));
    const rewrite = (changes: object): void => {
      const state = this.read(id, "state");
      if (state) this.#overwrite(`${dir}/state.json`, JSON.stringify({ ...state, ...changes }));
    };
    this.#doOne(id, {
      "a new run": () => this.#write(this.#newId(), 0),
      "copied in with old times": () => this.#write(this.#newId()),
      "written by 0.1.0": () => {
        // The crashed one is of another host, so its reason changes with the time.
        const old = dice.pick(readdirSync(RELEASED).filter((id) => id !== "crashed").sort());
        if (!ids.includes(old)) {
          cpSync(`${RELEASED}/${old}`, `${this.runs}/${old}`, { recursive: true, preserveTimestamps: true });
        }
      },
      "copied as far as its state": () => this.#write(this.#newId(), undefined, ["state.json"]),
      "the rest of it copied": () => {
        const partial = ids.find((id) => !existsSync(`${this.runs}/${id}/header.json`));
        if (partial && !this.read(partial, "state")?.name) this.#write(partial, 0, ["header.json", "timing.txt"]);
      },
      "deleted": () => rmSync(dir, { recursive: true }),
      "the newest deleted": () => {
        for (const id of ids.filter(isGeneratedId).slice(-3)) rmSync(`${this.runs}/${id}`, { recursive: true });
        for (let n = 0; n < 3; n++) this.#write(this.#newId());
      },
      "deleted, and its id used again": () => (rmSync(dir, { recursive: true }), this.#write(id, 0)),
      [`another run copied over ${chosenId}`]: () => this.#write(chosenId, dice.pick([0, undefined])),
      "renamed": () => Deno.renameSync(dir, `${this.runs}/${this.#newId()}`),
      "merged or discarded": () => saveDisposition(dir, { status: dice.pick(["merged", "discarded"] as const) }),
      "its cost changed": () => rewrite({ usage: { cost_usd: dice.below(10) } }),
      "failed just now": () => rewrite({ outcome: { kind: "failed", exit: 1 }, ended_at: timestamp(Date.now()) }),
      "a copy from before its end": () => {
        rewrite({ status: "running", ended_at: null });
        this.#overwrite(`${dir}/heartbeat.json`, JSON.stringify(heartbeat({ started: "long ago" })));
      },
      "its state cut short": () => this.#overwrite(`${dir}/state.json`, '{"schema":'),
    });
  }

  damageIndexes(): void {
    const dice = this.#dice;
    const folder = this.indexFolder;
    if (fileInfo(folder)?.isFile) return Deno.removeSync(folder);
    if (!fileInfo(folder)) return;
    const name = dice.pick(readdirSync(folder).sort());
    if (!name) return;
    const path = `${folder}/${name}`;
    const bytes = Deno.readFileSync(path);
    this.#oldIndexes.push({ name, bytes: bytes.slice() });
    const at = dice.below(bytes.length || 1);
    this.#doOne(name, {
      "index deleted": () => Deno.removeSync(path),
      "index cut short": () => Deno.truncateSync(path, dice.pick([0, 16, at, at - at % 4])),
      "index with a digit changed": () => {
        bytes[bytes.findIndex((byte, position) => position >= at && byte > 0x30 && byte < 0x39)]++;
        Deno.writeFileSync(path, bytes);
      },
      "index of garbage": () => Deno.writeFileSync(path, bytes.map(() => dice.below(256))),
      "an old index put back": () => {
        const old = dice.pick(this.#oldIndexes);
        Deno.writeFileSync(`${folder}/${old.name}`, old.bytes);
      },
      "another index in its place": () => Deno.writeFileSync(path, dice.pick(this.#oldIndexes).bytes),
      "no index can be written": () => (rmSync(folder, { recursive: true }), Deno.writeTextFileSync(folder, "")),
      "the runs restored from a backup": () => {
        cpSync(this.runs, `${this.#home}/backup`, { recursive: true, preserveTimestamps: true });
        rmSync(this.runs, { recursive: true });
        Deno.renameSync(`${this.#home}/backup`, this.runs);
      },
    });
  }

  /** Waits until every change so far is old enough for an index to keep. */
  async age(): Promise<void> {
    Deno.writeTextFileSync(`${this.#home}/clock`, "");
    const info = Deno.statSync(`${this.#home}/clock`);
    await eventually(() => fileStamp(info, Date.now()) !== NO_STAMP);
  }

  read(id: string, file: string) {
    try {
      return JSON.parse(Deno.readTextFileSync(`${this.runs}/${id}/${file}.json`));
    } catch {
      return null;
    }
  }

  #doOne(subject: string, choices: Record<string, () => unknown>): void {
    const what = this.#dice.pick(Object.keys(choices));
    this.story.push(`${subject}: ${what}`);
    choices[what]();
  }

  #newId(): string {
    const random = (digits: number, base: number) =>
      this.#dice.below(base ** digits).toString(base).padStart(digits, "0");
    return this.#dice.below(4) === 0 ? `own-${random(7, 16)}` : `20260101-${random(6, 10)}-${random(8, 16)}`;
  }

  /** Whole hours make ties, and the half keeps a run away from the end of its day as an alarm. */
  #write(
    id: string,
    agoMs = (this.#dice.below(150) + 0.5) * HOUR,
    files = ["header.json", "state.json", "timing.txt"],
  ) {
    const dice = this.#dice;
    const time = Math.floor((Date.now() - agoMs) / 60_000) * 60_000;
    const name = files.includes("header.json") && dice.below(5) > 0 ? dice.pick(NAMES) : null;
    const kind = dice.pick(["success", "success", "success", "success", "cancelled", "failed", "exited", "unknown"]);
    const state = endedState(id, kind, 0, {
      ...{ name, started_at: timestamp(time), ended_at: timestamp(time), session: dice.pick(SESSIONS) },
      ...{ usage: { cost_usd: dice.below(10) }, counts: { tokens: dice.below(1000) } },
    });
    const texts = {
      "header.json": JSON.stringify({ id, name, created: timestamp(time) }),
      "state.json": JSON.stringify(state),
      "timing.txt": `0 ${time + dice.below(1000)}\n`,
    };
    Deno.mkdirSync(`${this.runs}/${id}`, { recursive: true });
    for (const file of files) this.#overwrite(`${this.runs}/${id}/${file}`, texts[file]);
  }

  /** In place as `cp` does, or by a rename as `rsync` does, and always with the same old time. */
  #overwrite(path: string, text: string): void {
    const target = this.#dice.pick([path, `${path}.part`]);
    Deno.writeTextFileSync(target, text);
    Deno.utimeSync(target, 1_700_000_000, 1_700_000_000);
    Deno.renameSync(target, path);
  }
}
