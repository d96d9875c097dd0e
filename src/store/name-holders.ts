// Who holds each name, noted outside the record so that a run can still be found once its record has been deleted.
import * as v from "valibot";
import { tryParse } from "../base/json/narrow.ts";
import { listFolder, readRegularFile, removeQuietly, replaceFile } from "../base/os/files.ts";
import { basename } from "../base/os/paths.ts";
import { hostIdentity } from "../base/processes/host-identity.ts";
import { identifyProcess } from "../base/processes/lookup.ts";
import { homeFolder, isClosedRecord, isRecord, isRunName } from "./record/layout.ts";
import { checkRecorder } from "./record/recorder-lock.ts";

const MAX_NOTE_BYTES = 16 * 1024;

const nameHolder = v.object({
  name: v.pipe(v.string(), v.check(isRunName)),
  dir: v.string(),
  pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
  started: v.string(),
  host: v.string(),
  machine_id: v.optional(v.string()),
  boot: v.string(),
  namespace: v.string(),
});

/** A named run's record and recorder. */
export type NameHolder = v.InferOutput<typeof nameHolder>;

/** Notes, until disposed, that this process records `dir` under `name`. The caller holds the name's lock. */
export function noteHolder(name: string, dir: string): Disposable {
  const path = `${homeFolder()}/names/${name}.run`;
  const holder: NameHolder = { name, dir, ...identifyProcess(Deno.pid), ...hostIdentity() };
  try {
    // The first line is for a shell on the other end of ssh.
    replaceFile(path, `${basename(dir)}\n${JSON.stringify(holder)}\n`);
  } catch {
    // The run matters more than the note.
  }
  return { [Symbol.dispose]: () => removeQuietly(path) };
}

export function parseHolder(json: string): NameHolder | null {
  const parsed = v.safeParse(nameHolder, tryParse(json));
  return parsed.success ? parsed.output : null;
}

/** The named runs of this computer whose recorder lives though their record has gone. */
export function deletedRuns(): NameHolder[] {
  if (!Deno.env.get("AGENT_STREAM_HOME") && !Deno.env.get("HOME")) return [];
  const folder = `${homeFolder()}/names`;
  return listFolder(folder).filter(({ name }) => name.endsWith(".run"))
    .flatMap(({ name }) =>
      parseHolder(readRegularFile(`${folder}/${name}`, MAX_NOTE_BYTES).text?.split("\n")[1] ?? "") ?? []
    )
    .filter((holder) => !isRecord(holder.dir) && !isClosedRecord(holder.dir) && holderLives(holder));
}

/** The folder that a deleted run had, by its name or id. */
export function locateDeletedRun(wanted: string): string | undefined {
  return deletedRuns().find(({ name, dir }) => [name, basename(dir), dir].includes(wanted))?.dir;
}

function holderLives(holder: NameHolder): boolean {
  return ["alive", "suspended"].includes(checkRecorder(holder.dir, holder));
}
