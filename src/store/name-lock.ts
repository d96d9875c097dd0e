import { checkRecorder } from "./record/recorder-lock.ts";
import { readHeartbeat, readState } from "./record/status-files.ts";
import { homeFolder } from "./record/layout.ts";
import { describeError, quoted, UserError } from "../base/os/errors.ts";
import { PRIVATE_FOLDER, readRegularFile, replaceFile } from "../base/os/files.ts";
import { tryLock } from "../base/os/lock.ts";
import { isQueued } from "../model/queue.ts";

/** Holds a name until disposed. The system lets go of it when a recorder dies, so a crashed run keeps no name. */
export function lockName(name: string, queuedIn?: string): Disposable {
  let lock: Disposable | null;
  try {
    lock = isLent(name) || isQueuedElsewhere(name, queuedIn) ? null : tryLock(`${homeFolder()}/names/${name}.lock`);
  } catch (error) {
    throw new UserError(
      `cannot reserve the name ${quoted(name)} in ${homeFolder()}: ${
        describeError(error)
      }. Set AGENT_STREAM_HOME to a writable folder.`,
    );
  }
  if (lock) return lock;
  throw new UserError(
    `an open run is already called ${quoted(name)}. Choose another --name, or \`agent-stream stop ${name}\` first.`,
  );
}

/** An interactive seat has no recorder to hold a lock, so its name points at its record instead. */
export function assignSeatName(name: string, dir: string): void {
  Deno.mkdirSync(`${homeFolder()}/names`, { recursive: true, mode: PRIVATE_FOLDER });
  replaceFile(`${homeFolder()}/names/${name}.seat`, dir);
}

/** Nor has a task that waits in the queue. */
export function assignQueuedName(name: string, dir: string): void {
  replaceFile(`${homeFolder()}/names/${name}.queued`, dir);
}

function isQueuedElsewhere(name: string, own: string | undefined): boolean {
  const dir = readRegularFile(`${homeFolder()}/names/${name}.queued`, 4096).text;
  return !!dir && dir !== own && isQueued(readState(dir).state);
}

function isLent(name: string): boolean {
  const dir = readRegularFile(`${homeFolder()}/names/${name}.seat`, 4096).text;
  const beat = dir ? readHeartbeat(dir)?.beat : null;
  return !!beat && ["alive", "suspended", "unreadable"].includes(checkRecorder(dir!, beat));
}

/** Keeps two runs from taking up one conversation at the same moment, where no name does. */
export function lockConversation(session: string): Disposable {
  const lock = tryLock(`${homeFolder()}/names/${session.replace(/[^\w-]/g, "_").slice(-200)}.session`);
  if (lock) return lock;
  throw new UserError(
    "another run is continuing this conversation now, so wait for that. `agent-stream list` shows it.",
    1,
  );
}
