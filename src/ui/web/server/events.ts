// The stream of server-sent events that keeps a page current.
import { HTTPException } from "hono/http-exception";
import { BEAT_MS } from "../protocol.ts";
import type { Login, TokenCheck } from "./guard.ts";
import type { LiveBoard } from "./live-board.ts";

const MAX_STREAMS = 64;
/** A page that has read nothing for this many beats is dropped. It connects again when it wakes. */
const MAX_UNREAD_BEATS = 30;

/** Brings one stream up to date. A beat comes with the means to check the stream's token again. */
type Send = (beat?: { isToken: TokenCheck }) => void;

export class EventStreams {
  readonly #board: LiveBoard;
  readonly #streams = new Set<Send>();
  readonly #encoder = new TextEncoder();
  #encoded: { json: string; bytes: Uint8Array } | null = null;

  constructor(board: LiveBoard, login: Login) {
    this.#board = board;
    board.listen(() => this.#streams.forEach((send) => send()));
    Deno.unrefTimer(setInterval(() => {
      if (this.#streams.size === 0) return;
      const beat = { isToken: login.readCheck() };
      for (const send of this.#streams) send(beat);
    }, BEAT_MS));
  }

  /** The stream ends once `token`, which the caller has checked, is replaced. */
  open(token: string | undefined): Response {
    if (this.#streams.size >= MAX_STREAMS) throw new HTTPException(503, { message: "too many pages are open." });
    let send: Send;
    let sent: string | null = null;
    let unread = 0;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        send = (beat) => {
          // A slow page gets the latest board when it is ready, and never a pile of old ones.
          const isBehind = (controller.desiredSize ?? 0) <= 0;
          unread = isBehind ? unread + (beat ? 1 : 0) : 0;
          if (unread > MAX_UNREAD_BEATS || (beat && !beat.isToken(token))) {
            this.#streams.delete(send);
            return controller.close();
          }
          if (isBehind) return;
          if (this.#board.json !== sent) controller.enqueue(this.#boardEvent(sent = this.#board.json!));
          if (beat) controller.enqueue(this.#encoder.encode(`event: beat\ndata: ${Date.now()}\n\n`));
        };
        this.#streams.add(send);
        send({ isToken: () => true });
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
