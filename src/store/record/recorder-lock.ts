// The lock that a recorder holds in its record. The system lets go of it at death, so it shows life or death where
// processes cannot be seen: in a sandbox, or from another PID namespace.
import { fileInfo } from "../../base/os/files.ts";
import { tryLock } from "../../base/os/lock.ts";
import { hostIdentity } from "../../base/processes/host-identity.ts";
import { canListProcesses, type ProcessTable, systemTable } from "../../base/processes/process-table.ts";
import { type Heartbeat, type RecorderId, type RecorderStatus, recorderStatus } from "../../model/health/heartbeat.ts";
import { recordPath } from "./layout.ts";

export interface RecorderLock extends Disposable {
  inode: string;
}

/** Takes a record's lock, making its folder if need be. Null when another holds it, or no lock can be had there. */
export function lockRecord(dir: string): RecorderLock | null {
  const path = recordPath(dir, "recorderLock");
  try {
    const held = tryLock(path);
    return held && { inode: String(fileInfo(path)?.ino), [Symbol.dispose]: () => held[Symbol.dispose]() };
  } catch {
    return null;
  }
}

/** What has become of the recorder of a record on this computer. */
export function checkRecorder(
  dir: string,
  beat: RecorderId & Pick<Heartbeat, "lock">,
  find: ProcessTable["get"] = systemTable.get,
): RecorderStatus {
  const status = (): RecorderStatus =>
    recorderStatus(beat, hostIdentity(), canListProcesses() ? find : null, probeLock(dir, beat.lock));
  const first = status();
  // `ps` can fail at any moment, which only shows in the next question.
  return first === "gone" ? status() : first;
}

function probeLock(dir: string, inode: string | undefined): "held" | "free" | null {
  const path = recordPath(dir, "recorderLock");
  const info = inode === undefined ? null : fileInfo(path);
  if (!info?.isFile || String(info.ino) !== inode) return null;
  try {
    using file = Deno.openSync(path);
    // Shared, so that two readers do not take each other for the recorder.
    return file.tryLockSync(false) ? "free" : "held";
  } catch {
    return null;
  }
}
