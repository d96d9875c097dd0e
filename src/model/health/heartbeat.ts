import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { holdSchema } from "../queue.ts";
import type { HostIdentity } from "../../base/processes/host-identity.ts";

export const HEARTBEAT_SCHEMA = "agent-stream/heartbeat/1";
export const HEARTBEAT_MS = 2000;
/** No heartbeat older than this is evidence of anything. */
export const OLDEST_BEAT_MS = 10 * HEARTBEAT_MS;
export const DEFAULT_STALL_MS = 5 * 60_000;
export const MAX_HEARTBEAT_BYTES = 64 * 1024;

const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const process = { pid: v.pipe(v.number(), v.integer(), v.minValue(1)), started: v.string() };

const heartbeat = v.object({
  schema: v.literal(HEARTBEAT_SCHEMA),
  /** The recorder. */
  ...process,
  host: v.string(),
  /** Outlasts a change of the host name. Only Macs have one. */
  machine_id: v.optional(v.string()),
  boot: v.string(),
  /** Containers share a boot but not their process ids. */
  namespace: v.string(),
  /** Counts up, so that two beats never look alike. */
  beat: amount,
  /** When it was written. A copy of the file has a new time, but keeps this. Release 0.1.0 wrote none. */
  at_ms: v.optional(amount),
  /** The inode of `recorder.lock`, which the recorder holds while it lives. A copy of that file proves nothing. */
  lock: v.optional(v.string()),
  stall_after_s: amount,
  /** The leader of the worker's process group, and the mark that its descendants carry. */
  worker: v.nullable(v.object({ ...process, token: v.nullable(v.string()) })),
  /** Members of the worker's tree outside that group, for cleaning up after a crash. */
  strays: v.array(v.object(process)),
  processes: amount,
  cpu_ms: amount,
  io_bytes: amount,
  /** Seconds since the worker last printed, and since its tree last did real work. Time asleep is not counted. */
  silent_s: amount,
  inactive_s: amount,
  /** Why the record cannot be written just now. The rest of it may then be out of date. */
  obstacle: v.optional(v.string()),
  /** Only in the heartbeat of the queue's server: why tasks are held back. */
  holds: v.optional(v.record(v.string(), holdSchema)),
  /** Present when there is no recorder: `pid` is an interactive agent's own, and beats come only while it is minded. */
  stand_in: v.optional(v.object({
    /** It fills a roster seat, in a tmux window of ours. */
    seat: v.boolean(),
    /** The process that will write down a seat's exit status. */
    minder: v.nullable(v.object(process)),
    /** The process that sent the hooks has gone from under its wrapper, so what they said no longer holds. */
    hooks_lost: v.boolean(),
    /** What can be done to it from outside: any of `answer`, `send` and `attach`. */
    can: v.optional(v.array(v.string())),
    /** Only its sidecar hears of its changes, so that its state is no newer than this beat. */
    polled: v.optional(v.boolean()),
    /** That process is suspended. */
    suspended: v.optional(v.boolean()),
    /** Why its latest event could not be recorded, so that the state may be out of date. */
    missed: v.optional(v.string()),
  })),
});

/** The contents of `heartbeat.json`: what the recorder could see at its last beat. */
export type Heartbeat = v.InferOutput<typeof heartbeat>;

export function parseHeartbeat(json: string): Heartbeat | null {
  const parsed = v.safeParse(heartbeat, tryParse(json));
  return parsed.success ? parsed.output : null;
}

/** When a heartbeat was written. The file's time only bounds that, for a writer whose clock was ahead. */
export function beatTime(beat: Heartbeat, fileTime: number): number {
  return Math.min(beat.at_ms ?? Infinity, fileTime);
}

/**
 * `locked` lives, as its lock shows, but its process is out of reach. `elsewhere` ran on another machine or in a
 * container, and `unreadable` is one about which this machine will not tell. `unwatched` is an interactive agent
 * that lives, but has lost the sidecar through which alone it is heard.
 */
export type RecorderStatus =
  | "alive"
  | "suspended"
  | "locked"
  | "gone"
  | "rebooted"
  | "elsewhere"
  | "unreadable"
  | "unwatched";

/** What it takes to look for a recorder. */
export type RecorderId = Pick<Heartbeat, "pid" | "started" | "host" | "machine_id" | "boot" | "namespace" | "stand_in">;

type Finder = (pid: number) => { started: string; suspended: boolean } | null;

/** `find` looks a process id up on the machine `here`, and is null where its processes cannot be listed. */
export function recorderStatus(
  beat: RecorderId,
  here: HostIdentity,
  find: Finder | null,
  lock: "held" | "free" | null = null,
): RecorderStatus {
  const status = processStatus(beat, here, find);
  if (lock === "held") return status === "alive" || status === "suspended" ? status : "locked";
  // A shared folder need not pass locks on from one machine to another.
  const isThisMachine = beat.boot && here.boot ? beat.boot === here.boot : isSameMachine(beat, here);
  return lock === "free" && isThisMachine ? "gone" : status;
}

function isSameMachine(beat: RecorderId, here: HostIdentity): boolean {
  return beat.machine_id && here.machine_id ? beat.machine_id === here.machine_id : beat.host === here.host;
}

function processStatus(beat: RecorderId, here: HostIdentity, find: Finder | null): RecorderStatus {
  const knowsBoot = beat.boot !== "" && here.boot !== "";
  if (!knowsBoot || beat.boot !== here.boot) {
    if (!isSameMachine(beat, here)) return "elsewhere";
    if (knowsBoot) return "rebooted";
  }
  if (beat.namespace !== here.namespace) {
    return knowsBoot && beat.namespace && here.namespace ? "elsewhere" : "unreadable";
  }
  if (!find) return "unreadable";
  const found = find(beat.pid);
  const minder = beat.stand_in?.minder;
  const minding = minder && find(minder.pid);
  const isMinded = minding && minding.started === minder.started && !minding.suspended;
  if (found?.started === beat.started) {
    if (minder && !isMinded && beat.stand_in?.polled) return "unwatched";
    return found.suspended ? "suspended" : "alive";
  }
  // An exit is not a crash in the moment before its status is written down.
  if (isMinded) return "alive";
  // A sandbox that hides the boot id may hide processes too.
  return knowsBoot && !(found && beat.started === "") ? "gone" : "unreadable";
}

/** Whether a recorder is known to be dead. */
export function isDead(status: RecorderStatus | undefined): boolean {
  return status === "gone" || status === "rebooted";
}
