import { sleep } from "../../base/os/time.ts";
import recording from "./recording.json" with { type: "json" };

const DURATION_MS = 10_000;

/** The recorded events as lines, spread over ten seconds. Tool results take longest, as they do in life. */
export async function* replay(): AsyncGenerator<string> {
  const weights = recording.map(({ type }) => type === "stream_event" ? 1 : type === "user" ? 12 : 4);
  const msPerWeight = DURATION_MS / weights.reduce((sum, weight) => sum + weight, 0);
  let dueAt = performance.now();
  for (const [at, event] of recording.entries()) {
    yield `${JSON.stringify(event)}\n`;
    dueAt += (weights[at + 1] ?? 0) * msPerWeight;
    await sleep(Math.max(0, dueAt - performance.now()));
  }
}
