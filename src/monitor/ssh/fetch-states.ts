import type { FileText } from "../../base/os/files.ts";
import { MAX_FILE_BYTES } from "../../store/record/layout.ts";
import { type FileStat, parseFetch } from "./reply.ts";
import { fetchScript } from "./scripts.ts";

/** Each batch has its own deadline, so a slow link still gets there. */
const BATCH_BYTES = 4 * 1024 * 1024;
const BATCH_FILES = 1000;

/** Reads listed files from another machine, and gives `learn` each one's text or why there is none. */
export async function fetchStates(
  root: string,
  files: readonly FileStat[],
  run: (script: string, maxBytes: number) => Promise<Uint8Array>,
  learn: (file: FileStat, text: FileText) => void,
): Promise<void> {
  for (const file of files) if (problemWith(file)) learn(file, { text: null, problem: problemWith(file)! });
  for (const batch of splitIntoBatches(files.filter((file) => !problemWith(file)))) {
    const texts = parseFetch(await run(fetchScript(root, batch.map(({ path }) => path)), 2 * MAX_FILE_BYTES), root);
    for (const [at, file] of batch.entries()) {
      const text = texts.get(at);
      learn(file, text === undefined ? { text: null, problem: "cannot be read" } : { text });
    }
  }
}

function problemWith({ kind, size }: FileStat): string | null {
  if (kind !== "file") return kind === "link" ? "is a symbolic link" : "is not a regular file";
  return size > MAX_FILE_BYTES ? `is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB` : null;
}

function* splitIntoBatches(files: FileStat[]): Generator<FileStat[]> {
  let batch: FileStat[] = [];
  let bytes = 0;
  for (const file of files) {
    if (batch.length > 0 && (bytes + file.size > BATCH_BYTES || batch.length === BATCH_FILES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(file);
    bytes += file.size;
  }
  if (batch.length > 0) yield batch;
}
