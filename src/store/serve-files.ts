// What `serve` keeps in the home folder: its token, and the address at which a push can link to a run.
import { describeError } from "../base/os/errors.ts";
import { fileInfo, PRIVATE_FILE, PRIVATE_FOLDER, readRegularFile, replaceFile } from "../base/os/files.ts";
import { tryLock } from "../base/os/lock.ts";
import { dirname } from "../base/os/paths.ts";
import { FileProblem, readUserText } from "../base/user-files/read.ts";
import { homeFolder } from "./record/layout.ts";

const TOKEN = /^[\w.~+/=-]{16,512}$/;

export function defaultTokenPath(): string {
  return `${homeFolder()}/serve/token`;
}

/** Throws unless the file is private and holds a token: there is no serving without one. */
export function readToken(path: string): string {
  const token = readUserText(path)?.trim();
  if (token === undefined) throw new FileProblem(path, "there is no such token file.");
  if ((Deno.statSync(path).mode ?? 0) & 0o077) {
    throw new FileProblem(path, "other users can read or change it. Make it private with chmod 600.");
  }
  if (TOKEN.test(token)) return token;
  throw new FileProblem(path, "it must hold one token, of 16 to 512 letters and digits. --new-token makes one.");
}

/** Makes a token if there is none, or if the old one is to be replaced. */
export function ensureToken(path: string, replace: boolean): string {
  const fresh = `${crypto.getRandomValues(new Uint8Array(24)).toBase64({ alphabet: "base64url" })}\n`;
  try {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
    if (replace) replaceFile(path, fresh);
    else if (!fileInfo(path)) Deno.writeTextFileSync(path, fresh, { createNew: true, mode: PRIVATE_FILE });
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) {
      throw new FileProblem(path, `cannot be written: ${describeError(error)}.`);
    }
  }
  return readToken(path);
}

const addressPath = (): string => `${homeFolder()}/serve/address`;
const tokenNotePath = (): string => `${homeFolder()}/serve/token-path`;

/** Notes where the page and its token are, for as long as the result is held. Null when another server has done so. */
export function publishAddress(url: string, tokenFile: string): Disposable | null {
  Deno.mkdirSync(dirname(addressPath()), { recursive: true, mode: PRIVATE_FOLDER });
  const held = tryLock(`${addressPath()}.lock`);
  if (!held) return null;
  replaceFile(tokenNotePath(), tokenFile);
  replaceFile(addressPath(), url);
  return held;
}

/** The address of the page that is being served from this home folder now, if one is. */
export function servedAddress(): string | null {
  try {
    const { text } = readRegularFile(addressPath(), 4096);
    using free = text === null ? null : tryLock(`${addressPath()}.lock`);
    return free ? null : text;
  } catch {
    // With no home folder to write in, nothing is served from it.
    return null;
  }
}

/** The token file of the page that is being served now, if one is. */
export function servedTokenPath(): string | null {
  return servedAddress() === null ? null : readRegularFile(tokenNotePath(), 4096).text;
}
