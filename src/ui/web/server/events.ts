// The stream of server-sent events that keeps a page current.
import { HTTPException } from "hono/http-exception";
import { BEAT_MS } from "../protocol.ts";
import type { LiveBoard } from "./live-board.ts";

const MAX_STREAMS = 64;
/** A page that has read nothing for this many beats is dropped. It connects again when it wakes. */
const MAX_UNREAD_BEATS = 30;

export class EventStreams {
  readonly #board: LiveBoard;
  /** Each open stream's way to catch up, and to beat. */
  readonly #streams = new Set<(isBeat: boolean) => void>();
  readonly #encoder = new TextEncoder();
  #encoded: { json: string; bytes: Uint8Array } | null = null;

  constructor(board: LiveBoard) {
    this.#board = board;
    board.listen(() => this.#streams.forEach((send) => send(false)));
    Deno.unrefTimer(setInterval(() => this.#streams.forEach((send) => send(true)), BEAT_MS));
  }

  /** The stream ends once `isAllowed` says no, as when the token has been replaced. */
  open(isAllowed: () => boolean): Response {
    if (this.#streams.size >= MAX_STREAMS) throw new HTTPException(503, { message: "too many pages are open." });
    let send: (isBeat: boolean) => void;
    let sent: string | null = null;
    let unread = 0;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        send = (isBeat) => {
          // A slow page gets the latest board when it is ready, and never a pile of old ones.
          const isBehind = (controller.desiredSize ?? 0) <= 0;
          unread = isBehind ? unread + Number(isBeat) : 0;
          if (unread > MAX_UNREAD_BEATS || (isBeat && !isAllowed())) {
            this.#streams.delete(send);
            return controller.close();
          }
          if (isBehind) return;
          if (this.#board.json !== sent) controller.enqueue(this.#boardEvent(sent = this.#board.json!));
          if (isBeat) controller.enqueue(this.#encoder.encode(`event: beat\ndata: ${Date.now()}\n\n`));
        };
        this.#streams.add(send);
        send(true);
      },
      cancel: () => void this.#streams.delete(send),
    }, { highWaterMark: 4 });
    return new Response(body, {
      headers: { "Content-Type": "text/event-stream", "Cache-Control": "no-store, no-transform" },
    });
  }

  #boardEvent(json: string): Uint8Array {
    if (this.#encoded?.json !== json) {
      this.#encoded = { json, bytes: this.#encoder.encode(`event: board\ndata: ${json}\n\n`) };
    }
    return this.#encoded.bytes;
  }
}
