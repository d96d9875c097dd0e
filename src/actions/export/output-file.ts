import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, removeQuietly } from "../../base/os/files.ts";
import { dirname, resolve } from "../../base/os/paths.ts";
import { writeAll } from "../../base/os/stdio.ts";
import { isRecord, recordPath } from "../../store/record/layout.ts";

/** Where an export to this path will be, with links followed. Throws if it cannot or must not be there. */
export function outputPath(given: string): string {
  const refuse = (why: string): UserError => new UserError(`cannot write ${quoted(given)}: ${why}`);
  let path = resolve(given);
  try {
    // What a shell's >(...) or /dev/stdout leads to has no name of its own.
    if (isStream(path)) return path;
    path = fileInfo(path)
      ? Deno.realPathSync(path)
      : `${Deno.realPathSync(dirname(path))}${path.slice(path.lastIndexOf("/"))}`;
  } catch (error) {
    throw refuse(`${describeError(error)}. Name a file in a folder that exists.`);
  }
  if (fileInfo(path)?.isDirectory) throw refuse("it is a folder. Name a file.");
  if ([dirname(path), dirname(dirname(path))].some(isOurRecord)) {
    throw refuse("it is inside a run's record, which stays as it was written. Name a file elsewhere.");
  }
  return path;
}

/** Any project may have a `state.json`, so one of a record's files is not enough. */
function isOurRecord(dir: string): boolean {
  const files = (["header", "state", "display", "events"] as const).filter((file) => fileInfo(recordPath(dir, file)));
  return isRecord(dir) && files.length > 1;
}

function isStream(path: string): boolean {
  if (/^\/dev\/(stdout|stderr|fd\/\d+)$/.test(path)) return true;
  const info = fileInfo(path);
  return Boolean(info?.isFifo || info?.isCharDevice);
}

/** Writes a file that only its owner can read. An earlier one is replaced in one step, or left as it was. */
export async function writeOutput(path: string, pieces: Iterable<string>): Promise<void> {
  const draft = isStream(path) ? null : `${dirname(path)}/.agent-stream-export-${crypto.randomUUID().slice(0, 8)}`;
  try {
    using file = await Deno.open(
      draft ?? path,
      draft ? { write: true, createNew: true, mode: PRIVATE_FILE } : { append: true },
    );
    for (const piece of pieces) await writeAll(file, piece);
    if (draft) await Deno.rename(draft, path);
  } catch (error) {
    if (draft) removeQuietly(draft);
    throw new UserError(`cannot write ${quoted(path)}: ${describeError(error)}.`, 1);
  }
}
