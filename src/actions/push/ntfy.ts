// The parts of ntfy's HTTP interface that are used.
import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { LineSplitter } from "../../base/json/lines.ts";
import { Timer } from "../../base/os/time.ts";
import { ANSWERS_SUFFIX, type NtfySettings, ntfyTopic } from "../../store/config/user-config.ts";
import { request, send } from "./http.ts";

/** A server says that it is still there every 45 s. */
const SILENCE_MS = 100_000;

export interface NtfyButton {
  action: "http";
  label: string;
  url: string;
  body: string;
  clear: true;
}

export interface NtfyMessage {
  /** A message replaces an earlier one with the same id, so a try that is repeated shows once. */
  sequence_id: string;
  title: string;
  message: string;
  priority: number;
  tags: string[];
  click?: string;
  actions?: NtfyButton[];
}

export class NtfyTopic {
  readonly name: string;
  /** Where buttons post. It holds no credentials, since a push shows it. */
  readonly answersUrl: string;
  readonly #server: string;
  readonly #headers: Record<string, string>;

  constructor({ url, token }: NtfySettings) {
    const { origin, pathname, username, password } = new URL(url);
    this.name = ntfyTopic(url);
    this.#server = `${origin}${pathname.replace(/[^/]+\/*$/, "")}`;
    this.answersUrl = `${this.#server}${this.name}${ANSWERS_SUFFIX}`;
    const login = new TextEncoder().encode(decodeURIComponent(`${username}:${password}`));
    this.#headers = token
      ? { authorization: `Bearer ${token}` }
      : username || password
      ? { authorization: `Basic ${login.toBase64()}` }
      : {};
  }

  /** As JSON, since headers trip on commas and on text that is not ASCII. */
  publish(message: NtfyMessage): Promise<void> {
    return send(this.#server, { headers: this.#headers, body: JSON.stringify({ topic: this.name, ...message }) });
  }

  /** Takes a message off the phones that can do that. */
  clear(sequenceId: string): Promise<void> {
    return send(`${this.#server}${this.name}/${sequenceId}/clear`, { method: "PUT", headers: this.#headers });
  }

  /** What buttons have posted, and then what they post, until the connection ends or falls silent. */
  async *answers(stop: AbortSignal): AsyncGenerator<string> {
    const [silence, timer] = [new AbortController(), new Timer()];
    const expectMore = (): void => timer.start(SILENCE_MS, () => silence.abort());
    try {
      expectMore();
      const signal = AbortSignal.any([stop, silence.signal]);
      const posted: string[] = [];
      const lines = new LineSplitter({
        line: (text) => posted.push(asString(asObject(tryParse(text)).message) ?? ""),
        tooLong: () => {},
      });
      const body = await request(`${this.answersUrl}/json?since=all`, { headers: this.#headers, signal });
      // Once garbage has been collected, a fetch no longer hears its signal, and its connection would stay open.
      for await (const bytes of body?.pipeThrough(new TransformStream<Uint8Array, Uint8Array>(), { signal }) ?? []) {
        expectMore();
        lines.push(bytes);
        yield* posted.splice(0);
      }
    } finally {
      timer.cancel();
    }
  }
}
