import { asObject, asString, tryParse } from "../json/narrow.ts";
import { didYouMean, quoted, UserError } from "../system/errors.ts";
import { entriesOf, inspect, isFolder, readRegularFile } from "../system/files.ts";
import { resolve } from "../system/paths.ts";
import { isRecord, isRunId, MAX_FILE_BYTES, pathOf, runsFolder } from "./layout.ts";

/** The record that a user means by a folder, a run id, a run's name, a unique prefix of an id, or `last`. */
export function locateRun(wanted: string): string {
  if (wanted.includes("/") || wanted === "." || wanted === "..") return recordAt(resolve(wanted));
  const root = runsFolder();
  if (isRunId(wanted) && isRecord(`${root}/${wanted}`)) return `${root}/${wanted}`;
  if (wanted !== "" && isRecord(wanted)) return resolve(wanted);

  const ids = entriesOf(root).map(({ name }) => name).filter((id) => isRecord(`${root}/${id}`));
  const names = new Map(wanted === "last" ? [] : ids.map((id) => [id, nameOf(`${root}/${id}`)]));
  const named = wanted === "last" ? ids : ids.filter((id) => names.get(id) === wanted);
  if (named.length > 0) return newest(named.map((id) => `${root}/${id}`));

  const prefixed = wanted === "" ? [] : ids.filter((id) => id.startsWith(wanted)).sort();
  if (prefixed.length === 1) return `${root}/${prefixed[0]}`;
  if (prefixed.length > 1) {
    const examples = prefixed.slice(-3).map(quoted).join(", ");
    throw new UserError(`${quoted(wanted)} matches ${prefixed.length} runs, such as ${examples}. Type more of the id.`);
  }
  if (ids.length === 0) {
    throw new UserError(
      `no run matches ${quoted(wanted)}: there are none in ${root}. \`agent-stream run\` starts one.`,
    );
  }
  const hint = didYouMean(wanted, [...[...names.values()].filter((name) => name !== null), ...ids, "last"]);
  throw new UserError(`no run matches ${quoted(wanted)}.${hint} \`agent-stream list\` shows them all.`);
}

function recordAt(dir: string): string {
  if (isRecord(dir)) return dir;
  const problem = isFolder(dir) ? "holds no state.json, display.txt or events.jsonl" : "is not a folder";
  throw new UserError(`${quoted(dir)} ${problem}. Give a record's folder, a run id, a run's name or "last".`);
}

function nameOf(dir: string): string | null {
  return asString(asObject(tryParse(readRegularFile(pathOf(dir, "header"), MAX_FILE_BYTES).text ?? "")).name);
}

/** The run that started last. The header is written once, so its time is the start's. */
function newest(dirs: string[]): string {
  const started = (dir: string): number => (inspect(pathOf(dir, "header")) ?? inspect(dir))?.mtime?.getTime() ?? 0;
  return dirs.sort().map((dir) => ({ dir, at: started(dir) })).reduce((a, b) => b.at >= a.at ? b : a).dir;
}
