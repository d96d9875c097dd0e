// Questions to the server.
import { useEffect, useState } from "preact/hooks";

const READ_PATIENCE_MS = 30_000;

export class ServerError extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

/** A GET, or with a body a POST. Rejects with a message that can be shown. */
export async function ask<Reply>(path: string, body?: object): Promise<Reply> {
  const options = body
    ? { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }
    : { signal: AbortSignal.timeout(READ_PATIENCE_MS) };
  const response = await fetch(path, options).catch(() => null);
  const reply = await response?.json().catch(() => undefined);
  if (response?.ok && reply !== undefined) return reply;
  const silence = `the server did not answer${body ? ", so this may or may not have been done" : ""}.`;
  throw new ServerError(reply?.error ?? silence, response?.status ?? 0);
}

export function readPath(run: string, part = ""): string {
  return `/api/page/runs/${encodeURIComponent(run)}${part}`;
}

/** Calls `work` now, and again `everyMs` after each call has ended, while the page is in view. */
export function repeat(work: () => Promise<void>, everyMs: number | null): () => void {
  let stopped = false;
  const turn = async (first: boolean): Promise<void> => {
    if (!stopped && (first || !document.hidden)) await work();
    if (!stopped && everyMs !== null) setTimeout(turn, everyMs, false);
  };
  void turn(true);
  return () => stopped = true;
}

export interface Reading<Value> {
  /** The latest that could be read. */
  value?: Value;
  problem?: string;
}

/** Reads a path, and again whenever `version` changes. */
export function useReading<Value>(path: string, version: unknown, everyMs: number | null = null): Reading<Value> {
  const [reading, setReading] = useState<Reading<Value>>({});
  useEffect(() => {
    let wanted = true;
    const stop = repeat(() =>
      ask<Value>(path).then(
        (value) => void (wanted && setReading({ value })),
        (error: Error) => void (wanted && setReading(({ value }) => ({ value, problem: error.message }))),
      ), everyMs);
    return () => (wanted = false, stop());
  }, [path, version, everyMs]);
  return reading;
}
