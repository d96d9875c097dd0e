// How the outside speaks to a recorder: one small file per message, in the record's `control` folder. Only the
// record's owner can write there, and each name can be used once, which is what answers a request exactly once.
import type { Answer } from "../../model/state/requests.ts";
import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { timestamp } from "../../model/state/run-state.ts";
import { UserError } from "../../base/os/errors.ts";
import {
  fileInfo,
  listFolder,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readRegularFile,
  removeQuietly,
} from "../../base/os/files.ts";
import { recordPath } from "./layout.ts";

const MAX_MESSAGE_BYTES = 1024 * 1024;
const MAX_PROMPT_BYTES = 64 * 1024 * 1024;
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

/** How the handling of a message went. `busy` is a prompt that should be sent again once the turn is over. */
export type Receipt = { code: "taken" } | { code: "busy" | "refused"; message: string };

/** Leaves a prompt for an interactive agent, and returns its name. A `patient` one waits for the agent to be ready. */
export function postPrompt(dir: string, text: string, patient = false, name: string = newPromptName()): string {
  post(dir, name, { text, patient }, MAX_PROMPT_BYTES);
  return name;
}

export function newPromptName(): string {
  return `prompt-${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
}

/** The oldest prompt that nobody has claimed. */
export function nextPrompt(dir: string): { name: string; text: string; patient: boolean; postedMs: number } | null {
  const files = new Set(listFolder(recordPath(dir, "control")).map(({ name }) => name));
  const name = [...files].flatMap((file) => /^(prompt-\d+-\w+)\.json$/.exec(file)?.[1] ?? [])
    .filter((each) => !files.has(`${each}.claim.json`)).sort()[0];
  if (name === undefined) return null;
  const { text, patient } = asObject(tryParse(read(dir, name, MAX_PROMPT_BYTES) ?? ""));
  return { name, text: asString(text) ?? "", patient: patient === true, postedMs: Number(name.split("-")[1]) };
}

/** Of the sidecar that would type a prompt and the sender that would take it back, only one can. */
export function claimPrompt(dir: string, name: string): boolean {
  return post(dir, `${name}.claim`, {});
}

export function postReceipt(dir: string, name: string, receipt: Receipt): void {
  post(dir, `${name}.receipt`, receipt);
}

/** Reads a receipt and removes it. */
export function takeReceipt(dir: string, name: string): Receipt | null {
  const { code, message } = asObject(tryParse(read(dir, `${name}.receipt`) ?? ""));
  if (code !== "taken" && code !== "busy" && code !== "refused") return null;
  removeQuietly(pathFor(dir, `${name}.receipt`));
  return code === "taken" ? { code } : { code, message: asString(message) ?? "" };
}

/** Takes back an answer that could not be passed on, so that the request can be answered again. */
export function refuseAnswer(dir: string, requestId: string, message: string): void {
  removeQuietly(pathFor(dir, requestId));
  postReceipt(dir, requestId, { code: "refused", message });
}

function pathFor(dir: string, name: string): string {
  return `${recordPath(dir, "control")}/${name}.json`;
}

function post(dir: string, name: string, message: object, maxBytes: number = MAX_MESSAGE_BYTES): boolean {
  const text = `${JSON.stringify({ ...message, at: timestamp(Date.now()) })}\n`;
  // The recorder would never read it, and it would stand in the way of a shorter one.
  if (new TextEncoder().encode(text).length > maxBytes) {
    throw new UserError(`the answer is larger than ${maxBytes / 2 ** 20} MiB. Send a shorter one.`);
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

function read(dir: string, name: string, maxBytes: number = MAX_MESSAGE_BYTES): string | null {
  const info = fileInfo(pathFor(dir, name));
  return info?.uid === Deno.uid() ? readRegularFile(pathFor(dir, name), maxBytes, info).text : null;
}
