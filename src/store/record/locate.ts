import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, isFolder, listFolder, readRegularFile } from "../../base/os/files.ts";
import { resolve } from "../../base/os/paths.ts";
import { type Candidate, chooseRun } from "./choose-run.ts";
import { isRecord, isRunId, MAX_FILE_BYTES, recordPath, runsFolder } from "./layout.ts";

/** The record on this computer that a user means by a folder, a run id, a name, a unique prefix of an id, or `last`. */
export function locateRun(wanted: string): string {
  if (wanted.includes("/") || wanted === "." || wanted === "..") return recordAt(resolve(wanted));
  const root = runsFolder();
  if (isRunId(wanted) && isRecord(`${root}/${wanted}`)) return `${root}/${wanted}`;
  if (wanted !== "" && isRecord(wanted)) return resolve(wanted);

  return chooseRun(wanted, runCandidates(wanted !== "last"), { place: root, lister: "agent-stream list" }).dir;
}

/** The records in the runs folder, without reading any state. */
export function runCandidates(withNames: boolean): (Candidate & { dir: string })[] {
  const root = runsFolder();
  return listFolder(root).flatMap(({ name: id }) => {
    const dir = `${root}/${id}`;
    if (!isRecord(dir)) return [];
    // The header is written once, so its time is the start's.
    const header = fileInfo(recordPath(dir, "header"));
    const text = withNames ? readRegularFile(recordPath(dir, "header"), MAX_FILE_BYTES, header).text : null;
    const name = text?.includes('"name"') ? asString(asObject(tryParse(text)).name) : null;
    return { id, dir, name, started: (header ?? fileInfo(dir))?.mtime?.getTime() ?? 0 };
  });
}

function recordAt(dir: string): string {
  if (isRecord(dir)) return dir;
  const problem = isFolder(dir) ? "holds no state.json, display.txt or events.jsonl" : "is not a folder";
  throw new UserError(`${quoted(dir)} ${problem}. Give a record's folder, a run id, a run's name or "last".`);
}
