import type { Evidence } from "../model/health/judge.ts";
import { isDead } from "../model/health/heartbeat.ts";
import type { RemoteProgram } from "./ssh/remote-program.ts";
import { notePathBeside } from "../store/announced.ts";
import { type FILES, fingerprintKeyPath, recordPath } from "../store/record/layout.ts";
import { isQueued } from "../model/queue.ts";
import type { Check } from "../store/index/folder-index.ts";

/** For this long, a run that has ended badly needs a person. */
export const ATTENTION_MS = 24 * 3_600_000;

/** One record as a machine last saw it. */
export interface RecordSnapshot extends Evidence {
  /** The record's absolute path on its machine. */
  dir: string;
  /** The text of a readable `state.json`, kept only by a machine made with `keepsJson`. */
  json: string | null;
}

export interface MachineReport {
  /** The machine's own clock, in milliseconds. */
  now: number;
  /** Records whose health can change from one poll to the next. */
  live: readonly RecordSnapshot[];
  /** The rest: ended, crashed or unreadable. The same array for as long as nothing in it changes. */
  settled: readonly RecordSnapshot[];
  /** The ended runs that a `Folding` has left out of `settled`. */
  folded?: Folded;
  /** The roots that may not be opened, and so could hold any run. */
  closed?: readonly string[];
}

/** Lets a machine count its old ended runs instead of reading them. What may need a person is always read. */
export interface Folding {
  /** How many of the newest past runs are read. */
  newest: number;
  seats?: () => Promise<Seats | undefined>;
  /** The runs that a user may mean by this word are read. */
  meant?: string;
  /** On this computer, every run of this conversation is read. */
  session?: string;
  /** On this computer, how much the first poll checks. `identity` is only for a caller that ignores all other runs. */
  check?: Check;
}

/**
 * The runs with these names are read as far back as a restart depends on them: not at all if one is open, else up to
 * one that the fleet started and that ended calmly.
 */
export interface Seats {
  names: readonly string[];
  isStart(snapshot: RecordSnapshot): boolean;
}

/** Ended runs in numbers. None of them needs a person. */
export interface Folded {
  runs: number;
  done: number;
  cancelled: number;
  tokens: number;
  dollars: number;
  /** When the last of them ended, on their machine's clock. */
  newest: number;
}

export interface FilePart {
  /** The size of the whole file. */
  size: number;
  bytes: Uint8Array;
}

/** One of a record's files, its machine's note of having told a person of an event, or the key in a home folder. */
export type ReadableFile = keyof typeof FILES | { event: string } | { keyIn: string };

export function readablePath(dir: string, file: ReadableFile): string {
  if (typeof file === "string") return recordPath(dir, file);
  return "keyIn" in file ? fingerprintKeyPath(file.keyIn) : notePathBeside(dir, file.event);
}

/** A place that holds records: this computer, or one reached over ssh. Watching only ever reads. */
export interface Machine {
  /** Null outside a board. */
  readonly name: string | null;
  /** The file that names it, unless that is the default board. */
  readonly boardFile?: string;
  /** How to run agent-stream there. Null for this computer. */
  readonly remote: RemoteProgram | null;
  /** The folders it looks in, for titles and messages. */
  readonly roots: readonly string[];
  /** The pause between one poll's end and the next one's start. */
  readonly pollMs: number;
  /** Rejects with an `Error` whose message says, in a few words, why there is no signal. */
  poll(folding?: Folding): Promise<MachineReport>;
  /**
   * Up to `length` bytes of one of a record's files. A negative offset counts from the end. Null when the file is
   * missing or is not a regular file; rejects when the machine does not answer.
   */
  read(dir: string, file: ReadableFile, offset: number, length: number): Promise<FilePart | null>;
  /** A person has asked for a fresh look, so a long wait after a refused login is cut short. */
  retrySoon?(): void;
  /** Ends anything that is still running on the machine's behalf. */
  close(): Promise<void>;
}

/** Whether a record's health is fixed until its files change. */
export function isSettled(evidence: Evidence): boolean {
  const { heartbeat, stateMissing, deleted } = evidence;
  if (isQueued(evidence.file.state)) return false;
  return !deleted && (!needsHeartbeat(evidence) || isDead(heartbeat?.recorder) || (!!stateMissing && !heartbeat));
}

/** Whether a record's health depends on its heartbeat. */
export function needsHeartbeat({ file, stateMissing }: Evidence): boolean {
  return file.state ? file.state.status !== "ended" : !!stateMissing;
}
