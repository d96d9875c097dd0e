// The queue on disk: one small file of settings and progress, and a file for each batch of tasks that never changes.
import * as v from "valibot";
import { tryParse } from "../../base/json/narrow.ts";
import { quoted, UserError } from "../../base/os/errors.ts";
import {
  fileInfo,
  listFolder,
  PRIVATE_FOLDER,
  readRegularFile,
  removeQuietly,
  replaceFile,
} from "../../base/os/files.ts";
import { waitForLock } from "../../base/os/lock.ts";
import { holdSchema } from "../../model/queue.ts";
import { homeFolder, isRunId, MAX_FILE_BYTES } from "../record/layout.ts";

const DEFAULT_JOBS = 2;
/** Long enough for another command to add the most tasks that it may. */
const LOCK_PATIENCE_MS = 120_000;

const id = v.pipe(v.string(), v.check(isRunId));

const queueSchema = v.object({
  schema: v.literal("agent-stream/queue/1"),
  jobs: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), DEFAULT_JOBS),
  pause: v.nullish(holdSchema, null),
  /** The tasks that have been given a turn. One that is `limited` or `waking` has lent its place to another. */
  slots: v.optional(v.array(v.object({ id, batch: id, use: v.picklist(["running", "limited", "waking"]) })), () => []),
  /** The cause that the latest failures share, and how many have had it in a row. */
  failures: v.nullish(v.object({ cause: v.string(), count: v.number() }), null),
  /** By batch, in dollars. `spent` is what its ended tasks cost, and `unknown` names those that did not say. */
  budgets: v.optional(
    v.record(id, v.object({ limit: v.number(), spent: v.number(), unknown: v.array(v.string()) })),
    () => ({}),
  ),
  /** A person has changed something that the server has yet to act on. */
  changed: v.optional(v.boolean(), false),
  /** The holds that a person has been told of. */
  told: v.optional(v.array(v.string()), () => []),
});
export type Queue = v.InferOutput<typeof queueSchema>;
export type Budget = Queue["budgets"][string];

const batchSchema = v.object({
  schema: v.literal("agent-stream/queue-batch/1"),
  id,
  agent: v.nullable(v.string()),
  /** The record of the run that must be done first. */
  after: v.nullable(v.string()),
  /** The ids of its runs, in order. */
  tasks: v.array(id),
});
export type Batch = v.InferOutput<typeof batchSchema>;

const environmentSchema = v.record(v.string(), v.string());

const queueFolder = (): string => `${homeFolder()}/queue`;
const batchPath = (batch: string): string => `${queueFolder()}/batches/${batch}.json`;
const environmentPath = (batch: string): string => `${queueFolder()}/environments/${batch}.json`;

/** Whoever changes the queue holds this. */
export function lockQueue(): Promise<Disposable> {
  return waitForLock(`${queueFolder()}/queue.lock`, LOCK_PATIENCE_MS);
}

export function readQueue(): Queue {
  const path = `${queueFolder()}/queue.json`;
  return fileInfo(path) ? readChecked(path, queueSchema) : v.parse(queueSchema, { schema: "agent-stream/queue/1" });
}

export function saveQueue(queue: Queue): void {
  replaceFile(`${queueFolder()}/queue.json`, `${JSON.stringify(queue)}\n`);
}

/** Changes the queue in one step. Nothing is saved if `change` throws. */
export async function changeQueue<Result>(change: (queue: Queue) => Result | Promise<Result>): Promise<Result> {
  using _ = await lockQueue();
  const queue = readQueue();
  const result = await change(queue);
  saveQueue(queue);
  return result;
}

/** The oldest first. */
export function batchIds(): string[] {
  return listFolder(`${queueFolder()}/batches`).flatMap(({ name }) => /^(.+)\.json$/.exec(name)?.[1] ?? []).sort();
}

/** An id that sorts after every batch in the queue, whatever the clock has done. */
export function newBatchId(): string {
  const number = (parseInt(batchIds().at(-1) ?? "") || 0) + 1;
  return `${String(number).padStart(6, "0")}-${crypto.randomUUID().slice(0, 8)}`;
}

export function readBatch(batch: string): Batch {
  return readChecked(batchPath(batch), batchSchema);
}

/** Its tasks will run with `environment`, which may hold keys: it is private, and kept only while one of them waits. */
export function saveBatch(batch: Omit<Batch, "schema">, environment: Record<string, string>): void {
  for (const folder of ["batches", "environments"]) {
    Deno.mkdirSync(`${queueFolder()}/${folder}`, { recursive: true, mode: PRIVATE_FOLDER });
  }
  replaceFile(environmentPath(batch.id), `${JSON.stringify(environment)}\n`);
  replaceFile(batchPath(batch.id), `${JSON.stringify({ schema: "agent-stream/queue-batch/1", ...batch })}\n`);
}

export function readEnvironment(batch: string): Record<string, string> {
  return readChecked(environmentPath(batch), environmentSchema);
}

export function hasEnvironment(batch: string): boolean {
  return v.is(environmentSchema, tryParse(readRegularFile(environmentPath(batch), MAX_FILE_BYTES).text ?? ""));
}

export function forgetEnvironment(batch: string): void {
  removeQuietly(environmentPath(batch));
}

/** Whether any task may still be waiting. It costs one look, so that a timer can ask. */
export function mayHaveWaitingTasks(): boolean {
  return listFolder(`${queueFolder()}/environments`).length > 0;
}

export function removeBatch(batch: string): void {
  removeQuietly(batchPath(batch));
  forgetEnvironment(batch);
}

/** Removes the queue's own files, readable or not. */
export function resetQueue(): void {
  for (const batch of batchIds()) removeBatch(batch);
  removeQuietly(`${queueFolder()}/queue.json`);
}

/** One of the queue's files is not as it was written. */
export class DamagedQueue extends UserError {}

function readChecked<Schema extends v.GenericSchema>(path: string, schema: Schema): v.InferOutput<Schema> {
  const { text, problem } = readRegularFile(path, MAX_FILE_BYTES);
  const parsed = v.safeParse(schema, tryParse(text ?? ""));
  if (parsed.success) return parsed.output;
  throw new DamagedQueue(`${quoted(path)} ${problem ?? "is damaged"}. \`agent-stream queue clear\` starts afresh.`, 1);
}
