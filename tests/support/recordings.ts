/** The recorded agent streams in fixtures/streams, each with the truth of what happened. */
import { join } from "node:path";

export const STREAMS = join(import.meta.dirname!, "../../fixtures/streams");

function readOr<T>(path: string, missing: T): Uint8Array | T {
  try {
    return Deno.readFileSync(path);
  } catch {
    return missing;
  }
}

function readJson(path: string) {
  const bytes = readOr(path, null);
  return bytes ? JSON.parse(new TextDecoder().decode(bytes)) : {};
}

export function recordingsOf(folder: string) {
  const exceptions = readJson(join(STREAMS, folder, "exceptions.json"));
  // deno-lint-ignore no-explicit-any
  return Object.entries<any>(readJson(join(STREAMS, folder, "truth.json"))).map(([name, truth]) => {
    const file = (suffix: string) => readOr(join(STREAMS, folder, `${name}.${suffix}`), null);
    const empty = new Uint8Array();
    const plain = file("stdout.txt");
    const json = folder.includes("-acp") ? "acp-json" : `${folder}-json`;
    return {
      name: `${folder}/${name}`,
      format: plain || folder.endsWith("-text") ? "text" : json,
      stdout: plain ?? file("jsonl") ?? empty,
      stderr: file("stderr.txt") ?? empty,
      truth,
      /** Figure name to `{ seen, why }`: what the stream gives in place of the truth, and why it cannot tell. */
      exceptions: exceptions[name] ?? {},
    };
  });
}

export function allRecordings() {
  const folders = [...Deno.readDirSync(STREAMS)].filter(({ isDirectory, name }) =>
    isDirectory && !name.endsWith("-hooks")
  );
  return folders.map(({ name }) => name).sort().flatMap(recordingsOf);
}
