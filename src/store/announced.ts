// Notes of the events that a person has been told of, so that each is told once. They are kept outside the records,
// which watching must not touch.
import { fileInfo, listFolder, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly } from "../base/os/files.ts";
import { dirname } from "../base/os/paths.ts";
import { homeFolder } from "./record/layout.ts";

/** An ending stops needing a person after a day, so an older note of one is of no more use. */
const REMEMBER_MS = 7 * 24 * 3_600_000;

/** What a note holds while its push has not arrived. The note of an event that has been told is empty. */
export const STILL_SENDING = "sending";

/** Claims the telling of an event, which only one process can. With nowhere to note it, twice is better than never. */
export function claimEvent(event: string): boolean {
  return writeNote(event, "", true);
}

export function noteEvent(event: string, note: "" | typeof STILL_SENDING): void {
  writeNote(event, note, false);
}

export function isNoted(event: string): boolean {
  return fileInfo(notePath(homeFolder(), event)) !== null;
}

/** The noted events whose names begin so. */
export function notedEvents(beginning: string): string[] {
  return listFolder(dirname(notePath(homeFolder(), beginning))).map(({ name }) => name)
    .filter((name) => name.startsWith(noteName(beginning)));
}

/** An event's name as its note has it. */
export function noteName(event: string): string {
  return event.replace(/[^\w-]/g, "_").slice(0, 200);
}

/** Makes the event news again. */
export function forgetEvent(event: string): void {
  removeQuietly(notePath(homeFolder(), event));
}

/** Claims the announcing of a session that cannot be resumed, however many times that is tried. */
export function claimFailedResume(session: string): boolean {
  return claimEvent(`resume-${session}`);
}

export function forgetFailedResume(session: string): void {
  forgetEvent(`resume-${session}`);
}

/** Where the machine that holds a record keeps its note of an event, if the record is in its runs folder. */
export function notePathBeside(recordDir: string, event: string): string {
  return notePath(dirname(dirname(recordDir)), event);
}

function writeNote(event: string, note: string, createNew: boolean): boolean {
  try {
    const path = notePath(homeFolder(), event);
    const folder = dirname(path);
    Deno.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    Deno.writeTextFileSync(path, note, { createNew, mode: PRIVATE_FILE });
    for (const old of listFolder(folder).map(({ name }) => `${folder}/${name}`)) {
      if (Date.now() - (fileInfo(old)?.mtime?.getTime() ?? Infinity) > REMEMBER_MS) removeQuietly(old);
    }
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.AlreadyExists);
  }
}

function notePath(home: string, event: string): string {
  return `${home}/announced/${noteName(event)}`;
}
