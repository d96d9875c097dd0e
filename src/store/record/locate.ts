import { quoted, UserError } from "../../base/os/errors.ts";
import { isClosedFolder, isFolder } from "../../base/os/files.ts";
import { basename, resolve } from "../../base/os/paths.ts";
import type { Check } from "../index/folder-index.ts";
import { chooseRun } from "./choose-run.ts";
import { closedFolderProblem, isClosedRecord, isRecord, isRunId, runsFolder } from "./layout.ts";
import { type LocalCandidate, RunNames } from "./run-names.ts";

/** The operands of one command share a look at the runs folder, if they are looked up within this time. */
const SHARED_LOOK_MS = 250;

let shared: { names: RunNames; root: string; until: number } | undefined;

/**
 * The record on this computer that a user means by a path, a run id, a name, `last`, a folder here, or a unique prefix
 * of an id, in that order. Inside a run, a name means that run's own child first.
 */
export function locateRun(wanted: string): string {
  if (wanted.includes("/") || wanted === "." || wanted === "..") return recordAt(resolve(wanted));
  const root = runsFolder();
  if (isRunId(wanted) && isRecord(`${root}/${wanted}`)) return `${root}/${wanted}`;
  if (isClosedFolder(root)) throw new UserError(closedFolderProblem(root), 1);

  const look = (check: Check): RunNames =>
    (shared = { names: new RunNames(check), root, until: performance.now() + SHARED_LOOK_MS }).names;
  let names = shared?.root === root && performance.now() < shared.until ? shared.names : look("identity");
  let named = newestMeant(wanted, names);
  // That nothing has the name is said only after a look at every record.
  if (!named && !names.isThorough) named = newestMeant(wanted, names = look("every"));
  if (named) return named.dir;
  if (wanted !== "" && isRecord(wanted)) return resolve(wanted);
  return chooseRun(wanted, names.all(), { place: root, lister: "agent-stream list" }).dir;
}

function newestMeant(wanted: string, names: RunNames): LocalCandidate | undefined {
  const own = ownTurns(names, wanted === "last" ? "" : Deno.env.get("AGENT_STREAM_PARENT") ?? "");
  return (own.size > 0 ? names.newest(wanted, own) : undefined) ?? names.newest(wanted);
}

/** The record of the latest run that took up this one's conversation, or its own. */
export function latestTurnOf(dir: string): string {
  const runs = runCandidates().sort((a, b) => a.started - b.started);
  return runs.reduce((latest, run) => run.continues === basename(latest) ? run.dir : latest, dir);
}

/** The records in the runs folder. */
export function runCandidates(): LocalCandidate[] {
  return new RunNames("every").all();
}

/** The records of a boss's helpers, oldest first, less those that a later turn has taken up. */
export function locateHelpers(boss: string | null): string[] {
  if (!boss) {
    throw new UserError(
      "--mine means the runs that this run started, and this is not inside one. Name the runs instead.",
    );
  }
  const names = new RunNames("every");
  const own = ownTurns(names, boss);
  const helpers = names.all().filter(({ parent }) => parent !== null && own.has(parent));
  const continued = new Set(helpers.map(({ continues }) => continues));
  return helpers.filter(({ id }) => !continued.has(id)).sort((a, b) => a.started - b.started).map(({ dir }) => dir);
}

/** The ids of a run and of the turns that it continues. None for "", which is outside a run. */
function ownTurns(names: RunNames, boss: string): Set<string> {
  const own = new Set<string>();
  for (let id = basename(boss); id !== "" && !own.has(id); id = names.continued(id) ?? "") own.add(id);
  return own;
}

function recordAt(dir: string): string {
  if (isRecord(dir) || isClosedRecord(dir)) return dir;
  const problem = isFolder(dir) ? "holds no state.json, display.txt or events.jsonl" : "is not a folder";
  throw new UserError(`${quoted(dir)} ${problem}. Give a record's folder, a run id, a run's name or "last".`);
}
