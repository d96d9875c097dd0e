import { describeError, quoted } from "../../base/os/errors.ts";
import { readRegularFile } from "../../base/os/files.ts";
import { isRecord, MAX_FILE_BYTES, recordPath } from "../../store/record/layout.ts";
import { type Catch, type SiftedFile, type Sifter, TASK_IN_STATE } from "./sieve.ts";

const CHUNK_BYTES = 1024 * 1024;
/** In place of a line's number. */
const ENOUGH = -1;

/** Sifts the records in a folder of this computer. `mayBeMissing` is for the usual one, which the first run makes. */
export function localSifter(root: string, mayBeMissing: boolean): Sifter {
  return async ({ patterns, files, only }, into) => {
    const pattern = new RegExp(patterns.join("|").replaceAll(".*", "[^\\n]*"), "gim");
    const sifter = new FileSifter(pattern, into);
    const hasTask = new RegExp(TASK_IN_STATE);
    for (const record of only ?? listRecords(root, mayBeMissing, into)) {
      const dir = `${root}/${record}`;
      for (const file of files) {
        const outcome = sifter.sift(recordPath(dir, file), record, file);
        if (outcome === "enough") break;
        if (outcome === "unreadable" || (outcome === "missing" && file === "display" && isRecord(dir))) {
          into.trouble(record, file, outcome);
        }
        if (outcome !== "missing" || file !== "task") continue;
        if (hasTask.test(readRegularFile(recordPath(dir, "state"), MAX_FILE_BYTES).text ?? "")) {
          into.taskInState(record);
        }
      }
    }
    await Promise.resolve();
  };
}

function listRecords(root: string, mayBeMissing: boolean, into: Catch): string[] {
  if (isRecord(root)) return ["."];
  try {
    return [...Deno.readDirSync(root)].flatMap(({ name, isDirectory, isSymlink }) => {
      if (isSymlink) into.trouble(name, null, "unreadable");
      return isDirectory ? name : [];
    });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) {
      throw new Error(`the runs folder ${quoted(root)} cannot be read: ${describeError(error)}`);
    }
    if (mayBeMissing) return [];
    throw new Error(`there is no runs folder ${quoted(root)}`);
  }
}

class FileSifter {
  readonly #buffer = new Uint8Array(CHUNK_BYTES);
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #pattern: RegExp;
  readonly #into: Catch;

  constructor(pattern: RegExp, into: Catch) {
    this.#pattern = pattern;
    this.#into = into;
  }

  sift(path: string, record: string, name: SiftedFile): "read" | "enough" | "missing" | "unreadable" {
    try {
      // Opening a FIFO would block.
      const { isFile, size } = Deno.lstatSync(path);
      if (!isFile) return "unreadable";
      if (size === 0) return "read";
      using file = Deno.openSync(path);
      const decoder = size > CHUNK_BYTES ? new TextDecoder("utf-8", { ignoreBOM: true }) : this.#decoder;
      let [rest, number] = ["", 1];
      for (let left = size; left > 0;) {
        const count = file.readSync(this.#buffer.subarray(0, Math.min(left, CHUNK_BYTES))) ?? 0;
        left = count === 0 ? 0 : left - count;
        const text = decoder.decode(this.#buffer.subarray(0, count), left > 0 ? { stream: true } : undefined);
        const end = left > 0 ? text.lastIndexOf("\n") + 1 : text.length;
        if (end > 0 || left === 0) {
          number = this.#siftLines(rest + text.slice(0, end), number, left > 0, record, name);
          if (number === ENOUGH) return "enough";
          rest = "";
        }
        rest += text.slice(end);
      }
      return "read";
    } catch (error) {
      return error instanceof Deno.errors.NotFound ? "missing" : "unreadable";
    }
  }

  /** Lines are counted only as far as is needed. With `hasMore`, returns the number of the line that follows. */
  #siftLines(text: string, number: number, hasMore: boolean, record: string, file: SiftedFile): number {
    let start = 0;
    const countUpTo = (place: number): void => {
      for (let end; (end = text.indexOf("\n", start)) >= 0 && end < place; start = end + 1) number++;
    };
    this.#pattern.lastIndex = 0;
    for (let found; (found = this.#pattern.exec(text));) {
      countUpTo(found.index);
      const end = (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
      if (this.#into.line(record, file, number, text.slice(start, end))) return ENOUGH;
      this.#pattern.lastIndex = end + 1;
    }
    if (hasMore) countUpTo(text.length);
    return number;
  }
}
