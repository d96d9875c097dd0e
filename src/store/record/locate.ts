import { asObject, asString, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, isFolder, listFolder, readPart, readRegularFile } from "../../base/os/files.ts";
import { basename, resolve } from "../../base/os/paths.ts";
import { type Candidate, chooseRun, newestNamed } from "./choose-run.ts";
import { isRecord, isRunId, MAX_FILE_BYTES, recordPath, runsFolder } from "./layout.ts";

/**
 * The record on this computer that a user means by a path, a run id, a name, `last`, a folder here, or a unique prefix
 * of an id, in that order. Inside a run, a name means that run's own child first.
 */
export function locateRun(wanted: string): string {
  if (wanted.includes("/") || wanted === "." || wanted === "..") return recordAt(resolve(wanted));
  const root = runsFolder();
  if (isRunId(wanted) && isRecord(`${root}/${wanted}`)) return `${root}/${wanted}`;

  const runs = runCandidates();
  const named = (wanted === "last" ? undefined : newestNamed(wanted, ownChildren(runs))) ?? newestNamed(wanted, runs);
  if (named) return named.dir;
  if (wanted !== "" && isRecord(wanted)) return resolve(wanted);
  return chooseRun(wanted, runs, { place: root, lister: "agent-stream list" }).dir;
}

/** The record of the latest run that took up this one's conversation, or its own. */
export function latestTurnOf(dir: string): string {
  const runs = runCandidates().sort((a, b) => a.started - b.started);
  return runs.reduce((latest, run) => run.continues === basename(latest) ? run.dir : latest, dir);
}

interface LocalCandidate extends Candidate {
  dir: string;
  /** The ids of the run that started it, and of the run that it continues. */
  parent: string | null;
  continues: string | null;
}

/** The records in the runs folder. */
export function runCandidates(): LocalCandidate[] {
  const root = runsFolder();
  return listFolder(root).flatMap(({ name: id }) => {
    const dir = `${root}/${id}`;
    if (!isRecord(dir)) return [];
    const header = { ...readObject(dir, "launch"), ...readObject(dir, "header") };
    const idAt = (key: string): string | null => basename(asString(header[key]) ?? "") || null;
    const links = { parent: idAt("parent"), continues: idAt("continues") };
    return { id, dir, name: asString(header.name), started: startTime(dir, header), ...links };
  });
}

/** The records of a boss's helpers, oldest first, less those that a later turn has taken up. */
export function locateHelpers(boss: string | null): string[] {
  if (!boss) {
    throw new UserError(
      "--mine means the runs that this run started, and this is not inside one. Name the runs instead.",
    );
  }
  const helpers = ownChildren(runCandidates(), boss);
  const continued = new Set(helpers.map(({ continues }) => continues));
  return helpers.filter(({ id }) => !continued.has(id)).sort((a, b) => a.started - b.started).map(({ dir }) => dir);
}

/** The runs that the caller's own run started, in this turn or one that it continues. None outside a run. */
function ownChildren(
  runs: readonly LocalCandidate[],
  boss = Deno.env.get("AGENT_STREAM_PARENT") ?? "",
): LocalCandidate[] {
  const own = new Set<string>();
  let id = basename(boss);
  while (id !== "" && !own.has(id)) {
    own.add(id);
    id = runs.find((run) => run.id === id)?.continues ?? "";
  }
  return runs.filter(({ parent }) => parent !== null && own.has(parent));
}

/** When a run started, by its own account. Copying changes file times, so they are the last resort. */
function startTime(dir: string, header: JsonObject): number {
  const stated = Date.parse(asString(header.created) ?? asString(readObject(dir, "state").started_at) ?? "");
  // That is in whole seconds, and the first line of timing.txt has the milliseconds.
  const timing = new TextDecoder().decode(readPart(recordPath(dir, "timing"), 0, 32)?.bytes);
  const exact = Number(/^\d+ (\d+)\n/.exec(timing)?.[1]);
  if (stated) return exact > stated ? Math.min(exact, stated + 999) : stated;
  return exact || ((fileInfo(recordPath(dir, "header")) ?? fileInfo(dir))?.mtime?.getTime() ?? 0);
}

function readObject(dir: string, file: "header" | "launch" | "state"): JsonObject {
  return asObject(tryParse(readRegularFile(recordPath(dir, file), MAX_FILE_BYTES).text ?? ""));
}

function recordAt(dir: string): string {
  if (isRecord(dir)) return dir;
  const problem = isFolder(dir) ? "holds no state.json, display.txt or events.jsonl" : "is not a folder";
  throw new UserError(`${quoted(dir)} ${problem}. Give a record's folder, a run id, a run's name or "last".`);
}
