import { fileInfo, listFolder, PRIVATE_FILE, PRIVATE_FOLDER, removeQuietly } from "../base/os/files.ts";
import { homeFolder } from "./record/layout.ts";

/** A crash stops needing a person after a day, so an older note of one is of no more use. */
const REMEMBER_MS = 7 * 24 * 3_600_000;

/** Claims the announcing of a crash, which only one viewer can. With nowhere to note it, twice is better than never. */
export function claimCrash(crash: string): boolean {
  try {
    const folder = `${homeFolder()}/announced`;
    Deno.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    const note = notePath(crash);
    Deno.writeTextFileSync(note, "", { createNew: true, mode: PRIVATE_FILE });
    for (const path of listFolder(folder).map(({ name }) => `${folder}/${name}`)) {
      if (Date.now() - (fileInfo(path)?.mtime?.getTime() ?? Infinity) > REMEMBER_MS) removeQuietly(path);
    }
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.AlreadyExists);
  }
}

/** Claims the announcing of a session that cannot be resumed, however many times that is tried. */
export function claimFailedResume(session: string): boolean {
  return claimCrash(`resume-${session}`);
}

/** Makes the next failure to resume this session news again. */
export function forgetFailedResume(session: string): void {
  removeQuietly(notePath(`resume-${session}`));
}

function notePath(crash: string): string {
  return `${homeFolder()}/announced/${crash.replace(/[^\w-]/g, "_").slice(0, 200)}`;
}
