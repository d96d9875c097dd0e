// How the outside speaks to a recorder: one small file per message, in the record's `control` folder. Only the
// record's owner can write there, and each name can be used once, which is what answers a request exactly once.
import type { Answer } from "../../model/state/requests.ts";
import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { timestamp } from "../../model/state/run-state.ts";
import { UserError } from "../../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, readRegularFile, removeQuietly } from "../../base/os/files.ts";
import { recordPath } from "./layout.ts";

const MAX_MESSAGE_BYTES = 1024 * 1024;
const STOP = "stop";

export function postStop(dir: string): void {
  post(dir, STOP, {});
}

export function stopWasPosted(dir: string): boolean {
  return read(dir, STOP) !== null;
}

/** Returns false when the request has an answer already. The file stays, as the record of who said what and when. */
export function postAnswer(dir: string, requestId: string, answer: Answer): boolean {
  return post(dir, requestId, answer);
}

export function postedAnswer(dir: string, requestId: string): Answer | null {
  const { how, message, text } = asObject(tryParse(read(dir, requestId) ?? ""));
  if (how === "deny") return { how, message: asString(message) };
  if (how === "reply" && typeof text === "string") return { how, text };
  return how === "allow" ? { how } : null;
}

function pathFor(dir: string, name: string): string {
  return `${recordPath(dir, "control")}/${name}.json`;
}

function post(dir: string, name: string, message: object): boolean {
  const text = `${JSON.stringify({ ...message, at: timestamp(Date.now()) })}\n`;
  // The recorder would never read it, and it would stand in the way of a shorter one.
  if (new TextEncoder().encode(text).length > MAX_MESSAGE_BYTES) {
    throw new UserError(`the answer is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB. Send a shorter one.`);
  }
  const path = pathFor(dir, name);
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  if (!fileInfo(recordPath(dir, "control"))) {
    Deno.mkdirSync(recordPath(dir, "control"), { recursive: true, mode: PRIVATE_FOLDER });
  }
  try {
    Deno.writeTextFileSync(draft, text, { mode: PRIVATE_FILE });
    // Unlike a rename, a link fails when the name is taken.
    Deno.linkSync(draft, path);
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  } finally {
    removeQuietly(draft);
  }
}

function read(dir: string, name: string): string | null {
  const info = fileInfo(pathFor(dir, name));
  return info?.uid === Deno.uid() ? readRegularFile(pathFor(dir, name), MAX_MESSAGE_BYTES, info).text : null;
}
