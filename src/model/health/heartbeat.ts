import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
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
  boot: v.string(),
  /** Containers share a boot but not their process ids. */
  namespace: v.string(),
  /** Counts up, so that two beats never look alike. */
  beat: amount,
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
  /** Present when there is no recorder: `pid` is an interactive agent's own, and beats come only while it is minded. */
  stand_in: v.optional(v.object({
    /** It fills a roster seat, in a tmux window of ours. */
    seat: v.boolean(),
    /** The process that will write down a seat's exit status. */
    minder: v.nullable(v.object(process)),
    /** The process that sent the hooks has gone from under its wrapper, so what they said no longer holds. */
    hooks_lost: v.boolean(),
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

/** `elsewhere` is a recorder that ran on another machine or in a container, so its process cannot be looked for. */
export type RecorderStatus = "alive" | "suspended" | "gone" | "rebooted" | "elsewhere";

/** `find` looks a process id up on the machine `here`. */
export function recorderStatus(
  beat: Heartbeat,
  here: HostIdentity,
  find: (pid: number) => { started: string; suspended: boolean } | null,
): RecorderStatus {
  if (beat.boot !== here.boot) return beat.host === here.host ? "rebooted" : "elsewhere";
  if (beat.namespace !== here.namespace) return "elsewhere";
  const found = find(beat.pid);
  if (found?.started !== beat.started) {
    // An exit is not a crash in the moment before its status is written down.
    const minder = beat.stand_in?.minder;
    const minding = minder && find(minder.pid);
    return minding && minding.started === minder.started && !minding.suspended ? "alive" : "gone";
  }
  return found.suspended ? "suspended" : "alive";
}
