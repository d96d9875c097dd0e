import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { describeError } from "../../base/os/errors.ts";
import { truncateLine } from "../../base/text/sanitise.ts";

const PATIENCE_MS = 15_000;

/** A server did not take a request. The message never holds the address, which is often a secret. */
export class NotDelivered extends Error {
  /** Null when no answer came. */
  readonly status: number | null;

  constructor(message: string, status: number | null = null) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may do better later. */
  get mayPass(): boolean {
    return this.status === null || this.status >= 500 || this.status === 408 || this.status === 429;
  }
}

/** Gives the body of a successful response, and throws `NotDelivered` for anything else. */
export async function request(url: string, init: RequestInit): Promise<ReadableStream<Uint8Array> | null> {
  const { host } = new URL(url);
  let response: Response;
  try {
    // A redirect would hand the text, and perhaps a token, to a host that the user did not name.
    response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...init, redirect: "manual" });
  } catch (error) {
    throw new NotDelivered(`cannot reach ${host}: ${whyUnreachable(error)}`);
  }
  if (response.ok) return response.body;
  const { status, statusText } = response;
  const said = await explanation(response);
  throw new NotDelivered(`${host} answered ${status} ${said ?? statusText}`.trim(), status);
}

export async function send(url: string, init: RequestInit): Promise<void> {
  await (await request(url, { method: "POST", ...init }))?.cancel();
}

function whyUnreachable(error: unknown): string {
  if (error instanceof DOMException) return `no answer in ${PATIENCE_MS / 1000} s`;
  const { message } = (error as Error).cause instanceof Error ? (error as Error).cause as Error : error as Error;
  return describeError(
    message.replace(/^.*?https?:\/\/\S+ (\(\S+\): )?(client error \(\w+\): )?/s, "").replace(/https?:\/\/\S+/g, ""),
  );
}

/** ntfy explains in JSON, and Slack in one word. A page of HTML may quote the address. */
async function explanation({ body }: Response): Promise<string | null> {
  const reader = body?.getReader();
  const text = new TextDecoder().decode((await reader?.read().catch(() => null))?.value);
  await reader?.cancel().catch(() => {});
  const said = asString(asObject(tryParse(text)).error) ?? text;
  return /^[^<>/]{1,200}$/.test(said.trim()) ? truncateLine(said, 200) : null;
}
