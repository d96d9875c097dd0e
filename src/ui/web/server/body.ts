import { HTTPException } from "hono/http-exception";
import { Timer } from "../../../base/os/time.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const BODY_PATIENCE_MS = 10_000;

/** A request's body. Refuses one that is too large, or so slow that it would hold a place for ever. */
export async function readBodyText({ body, headers }: Request): Promise<string> {
  const tooLarge = new HTTPException(413, { message: "the body is larger than 1 MiB." });
  if (Number(headers.get("Content-Length")) > MAX_BODY_BYTES) throw tooLarge;
  const read = async (): Promise<string> => {
    const parts: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    for await (const part of body ?? []) {
      if ((size += part.length) > MAX_BODY_BYTES) throw tooLarge;
      parts.push(part);
    }
    return await new Blob(parts).text();
  };
  const timer = new Timer();
  const late = new Promise<never>((_, reject) =>
    timer.start(BODY_PATIENCE_MS, () => reject(new HTTPException(408, { message: "the body took over 10 seconds." })))
  );
  return await Promise.race([read(), late]).finally(() => timer.cancel());
}
