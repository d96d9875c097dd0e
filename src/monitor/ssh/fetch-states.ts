import type { FileText } from "../../base/os/files.ts";
import { MAX_FILE_BYTES } from "../../store/record/layout.ts";
import { consume } from "./frame.ts";
import { type FileStat, parseFetch } from "./reply.ts";
import { fetchScript } from "./scripts.ts";

/** Each batch has its own deadline, so a slow link still gets there. */
const BATCH_BYTES = 4 * 1024 * 1024;
const BATCH_FILES = 1000;
const LEAST_BATCH_BYTES = 64 * 1024;

/** The machines that are being read from share `BATCH_BYTES`, so that a hundred take no more memory than one. */
let fetching = 0;

/** Reads listed files from another machine, and gives `learn` each one's text or why there is none. */
export async function fetchStates(
  root: string,
  files: readonly FileStat[],
  run: (script: string, maxBytes: number, isOneOfMany: boolean) => Promise<Uint8Array>,
  learn: (file: FileStat, text: FileText) => void,
): Promise<void> {
  for (const file of files) if (problemWith(file)) learn(file, { text: null, problem: problemWith(file)! });
  const readable = files.filter((file) => !problemWith(file));
  fetching++;
  try {
    for (const batch of splitIntoBatches(readable)) {
      const script = fetchScript(root, batch.map(({ path }) => path));
      // In a function of its own, so that no text is kept while the next batch is awaited.
      consume(await run(script, 2 * MAX_FILE_BYTES, batch.length < readable.length), (reply) => {
        const texts = parseFetch(reply, root);
        for (const [at, file] of batch.entries()) {
          const text = texts.get(at);
          learn(file, text === undefined ? { text: null, problem: "cannot be read" } : { text });
        }
      });
    }
  } finally {
    fetching--;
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
    const most = Math.max(LEAST_BATCH_BYTES, BATCH_BYTES / fetching);
    if (batch.length > 0 && (bytes + file.size > most || batch.length === BATCH_FILES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(file);
    bytes += file.size;
  }
  if (batch.length > 0) yield batch;
}
