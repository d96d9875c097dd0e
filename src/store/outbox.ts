// The pushes that have not arrived yet, and how the last ones went.
import * as v from "valibot";
import { tryParse } from "../base/json/narrow.ts";
import { fileInfo, listFolder, PRIVATE_FOLDER, readRegularFile, removeQuietly, replaceFile } from "../base/os/files.ts";
import { tryLock } from "../base/os/lock.ts";
import { HEALTHS } from "../model/health/health.ts";
import { homeFolder, MAX_FILE_BYTES } from "./record/layout.ts";

export const CHANNELS = ["ntfy", "webhook"] as const;
export type Channel = typeof CHANNELS[number];

const text = v.nullish(v.string(), null);

const pushSchema = v.object({
  id: v.pipe(v.string(), v.uuid()),
  channel: v.picklist(CHANNELS),
  at_ms: v.number(),
  /** Such as "review on mini is blocked". */
  headline: v.string(),
  health: v.picklist(HEALTHS),
  reason: v.string(),
  machine: v.string(),
  /** The run's own page. */
  link: text,
  /** Its `list --json` entry. */
  json: v.string(),
  /** The name of its note among the announced events. */
  event: text,
  /** It is not worth sending once that note has gone. */
  while_noted: v.optional(v.boolean(), false),
  /** The record, with its machine and board file unless it is on this computer. */
  record: v.nullish(v.object({ dir: v.string(), machine: text, board: text }), null),
  /** The request that it tells of. */
  request: text,
  /** What its buttons post, once it has any. It then stays here after it has arrived, until the request is settled. */
  buttons: v.nullish(v.object({ allow: text, deny: v.string() }), null),
  arrived: v.optional(v.boolean(), false),
});

export type Push = v.InferOutput<typeof pushSchema>;

const deliverySchema = v.object({
  /** Why the latest try failed; null when it arrived. */
  problem: text,
  at_ms: v.number(),
  /** The latest push that was given up. */
  lost: v.nullish(v.object({ headline: v.string(), at_ms: v.number() }), null),
});

export type LastDelivery = v.InferOutput<typeof deliverySchema>;

const outbox = (): string => `${homeFolder()}/outbox`;

export function parsePush(json: string | null): Push | null {
  const parsed = v.safeParse(pushSchema, tryParse(json ?? ""));
  return parsed.success ? parsed.output : null;
}

function pushPath({ at_ms, id }: Push): string {
  return `${outbox()}/${at_ms}-${id}.push`;
}

/** Throws when the disk will not take it. */
export function savePush(push: Push): void {
  Deno.mkdirSync(outbox(), { recursive: true, mode: PRIVATE_FOLDER });
  replaceFile(pushPath(push), JSON.stringify(push));
}

/** The paths of the saved pushes, oldest first. */
export function pushPaths(): string[] {
  return listFolder(outbox()).map(({ name }) => `${outbox()}/${name}`).filter((path) => path.endsWith(".push")).sort();
}

export function readPush(path: string): Push | null {
  const push = parsePush(readRegularFile(path, MAX_FILE_BYTES).text);
  return push && pushPath(push) === path ? push : null;
}

export function removePush(push: Push): void {
  removeQuietly(pushPath(push));
}

export function isSaved(push: Push): boolean {
  return fileInfo(pushPath(push)) !== null;
}

/** The right to send what waits, which one process has at a time. */
export function lockOutbox(): Disposable | null {
  return tryLock(`${outbox()}/sender.lock`);
}

export function isSenderAtWork(): boolean {
  try {
    using free = lockOutbox();
    return free === null;
  } catch {
    return false;
  }
}

export function lastDelivery(channel: Channel): LastDelivery | null {
  const parsed = v.safeParse(
    deliverySchema,
    tryParse(readRegularFile(`${outbox()}/${channel}.json`, 65_536).text ?? ""),
  );
  return parsed.success ? parsed.output : null;
}

/** Notes how a try went. `givenUp` is a push that will not be tried again. */
export function noteDelivery(channel: Channel, problem: string | null, givenUp?: Push): void {
  const lost = givenUp ? { headline: givenUp.headline, at_ms: givenUp.at_ms } : lastDelivery(channel)?.lost ?? null;
  saveDelivery(channel, { problem, at_ms: Date.now(), lost });
}

/** For when a person has seen that the channel works again. */
export function forgetLost(channel: Channel): void {
  saveDelivery(channel, { problem: null, at_ms: Date.now(), lost: null });
}

function saveDelivery(channel: Channel, delivery: LastDelivery): void {
  try {
    Deno.mkdirSync(outbox(), { recursive: true, mode: PRIVATE_FOLDER });
    replaceFile(`${outbox()}/${channel}.json`, JSON.stringify(delivery));
  } catch {
    // A full disk must not stop the push that tells of it.
  }
}
