// The checkouts in which merged results are checked. Only the holder of a repository's merge lock touches its own.
import { asObject, tryParse } from "../base/json/narrow.ts";
import { fileInfo, listFolder, PRIVATE_FOLDER, readRegularFile, replaceFile } from "../base/os/files.ts";
import { basename, dirname } from "../base/os/paths.ts";
import { type ProcessId, ProcessTree } from "../base/processes/process-tree.ts";
import { homeFolder } from "./record/layout.ts";

const root = (): string => `${homeFolder()}/merges`;
const checkNote = (folder: string): string => `${dirname(folder)}/check.json`;

function prefix(gitFolder: string): string {
  const { dev, ino } = Deno.statSync(gitFolder);
  return `${dev}-${ino}-`;
}

/** A path for a new checkout of the repository with this git folder. */
export function newMergeFolder(gitFolder: string): string {
  Deno.mkdirSync(root(), { recursive: true, mode: PRIVATE_FOLDER });
  return `${Deno.makeTempDirSync({ dir: root(), prefix: prefix(gitFolder) })}/merged`;
}

export function mergeFolders(gitFolder: string): string[] {
  return listFolder(root()).map(({ name }) => `${root()}/${name}`)
    .filter((path) => basename(path).startsWith(prefix(gitFolder))).map((path) => `${path}/merged`);
}

/** Notes the process that runs in a checkout, so that it can be stopped if the merge is killed. */
export function noteCheck(folder: string, { id, token }: { id: ProcessId; token: string }): void {
  try {
    replaceFile(checkNote(folder), JSON.stringify({ id, token }));
  } catch {
    // It is still stopped unless the merge is killed.
  }
}

/** Stops what runs in a checkout, has git `release` it, and removes what is left. */
export async function removeMergeFolder(folder: string, release: () => Promise<unknown>): Promise<void> {
  const { id, token } = asObject(tryParse(readRegularFile(checkNote(folder), 4096).text ?? ""));
  if (id && typeof token === "string") {
    await ProcessTree.abandoned(id as unknown as ProcessId, token, []).stop("tree", 1000);
  }
  await release();
  // What cannot be removed now is tried again by the next merge.
  if (fileInfo(dirname(folder))) await Deno.remove(dirname(folder), { recursive: true }).catch(() => {});
}
