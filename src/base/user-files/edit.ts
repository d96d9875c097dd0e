import { describeError } from "../os/errors.ts";
import { fileInfo, PRIVATE_FILE, removeQuietly } from "../os/files.ts";
import { dirname } from "../os/paths.ts";
import { FileProblem, readUserText } from "./read.ts";

const BOM = "\uFEFF";

/**
 * Rewrites a file that belongs to the user in one step, keeping its mode, owner, byte order mark and any link to it.
 * A missing file is edited as empty text. Returns whether anything changed.
 */
export function editUserFile(path: string, edit: (text: string) => string): boolean {
  const before = readUserText(path);
  const after = edit(before ?? "");
  if (after === (before ?? "")) return false;
  let temporary: string | null = null;
  try {
    const target = linkTarget(path);
    const info = fileInfo(target);
    const mode = (info?.mode ?? PRIVATE_FILE) & 0o7777;
    if ((mode & 0o200) === 0) throw new Error("it is read-only");
    const mark = info ? byteOrderMark(target) : "";
    Deno.mkdirSync(dirname(target), { recursive: true });
    temporary = `${target}.${crypto.randomUUID().slice(0, 8)}.tmp`;
    Deno.writeTextFileSync(temporary, mark + after, { createNew: true, mode: PRIVATE_FILE });
    using file = Deno.openSync(temporary);
    file.syncSync();
    const made = file.statSync();
    if (info && (info.uid !== made.uid || info.gid !== made.gid)) Deno.chownSync(temporary, info.uid, info.gid);
    Deno.chmodSync(temporary, mode);
    if (readUserText(path) !== before) throw new Error("another program has just changed it; try again");
    Deno.renameSync(temporary, target);
    return true;
  } catch (error) {
    if (temporary) removeQuietly(temporary);
    throw new FileProblem(path, `cannot be written: ${describeError(error)}.`);
  }
}

/** Follows links, unlike `realPath` even to a file that does not exist yet. Reading has already refused a loop. */
function linkTarget(path: string): string {
  if (!fileInfo(path)?.isSymlink) return path;
  const next = Deno.readLinkSync(path);
  return linkTarget(next.startsWith("/") ? next : `${dirname(path)}/${next}`);
}

function byteOrderMark(path: string): string {
  const raw = new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
  if (raw.includes("\0")) throw new Error("it is UTF-16; save it as UTF-8");
  return raw.startsWith(BOM) ? BOM : "";
}
