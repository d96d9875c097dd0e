import { describeError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, removeQuietly } from "../../base/os/files.ts";
import { FILES, recordPath } from "./layout.ts";

/** A copy this large is only made if it leaves this much free: other runs are writing to the same disk. */
const LARGE_BYTES = 16 * 1024 * 1024;

/** Makes `log.txt` out of a JSON agent's two outputs. Resolves to what went wrong, if anything. */
export async function joinLog(dir: string): Promise<string | null> {
  const [events, stderr, log] = [recordPath(dir, "events"), recordPath(dir, "stderr"), recordPath(dir, "log")];
  const temporary = `${log}.tmp`;
  try {
    const stderrBytes = fileInfo(stderr)?.size ?? 0;
    if (stderrBytes > 0 || !tryLink(events, temporary)) {
      await requireRoom(dir, (fileInfo(events)?.size ?? 0) + stderrBytes);
      // The kernel does the copying, and shares the blocks where the file system can.
      await Deno.copyFile(events, temporary);
      const tail = await Deno.open(stderr);
      await tail.readable.pipeTo((await Deno.open(temporary, { append: true, mode: PRIVATE_FILE })).writable);
    }
    await Deno.rename(temporary, log);
    return null;
  } catch (error) {
    removeQuietly(temporary);
    // It says that the run is open.
    removeQuietly(log);
    return `${FILES.log}, a copy of ${FILES.events} and ${FILES.stderr}, could not be written (${
      describeError(error)
    })`;
  }
}

function tryLink(from: string, to: string): boolean {
  try {
    Deno.linkSync(from, to);
    return true;
  } catch {
    return false;
  }
}

async function requireRoom(dir: string, bytes: number): Promise<void> {
  if (bytes < LARGE_BYTES) return;
  const disk = await (await import("node:fs/promises")).statfs(dir).catch(() => null);
  if (disk?.blocks && disk.bavail * disk.bsize < bytes + LARGE_BYTES) throw new Error("it would fill the disk");
}
