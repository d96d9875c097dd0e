/** Prints how many more bytes each endless input holds after its second half than after its first. */
import { Presenter } from "../../src/ui/cards/presenter.ts";
import { createRenderer } from "../../src/agents/decode/create-renderer.ts";
import { UNKNOWN_IDENTITY } from "../../src/model/state/run-state.ts";
import { Tracker } from "../../src/model/state/tracker.ts";
import { context } from "../ui/cards/samples.ts";
import { bytesOf } from "../support/replay.ts";
import { OPENERS } from "./limits-shapes.ts";

declare const gc: () => void;

function growthOf(format: string, half: number, chunk: (n: number) => Uint8Array): number {
  const renderer = createRenderer(format);
  const tracker = new Tracker(UNKNOWN_IDENTITY, 0);
  const presenter = new Presenter(context());
  const [first, second] = [0, half].map((from) => {
    for (let n = from; n < from + half; n++) {
      const activities = renderer.push(chunk(n));
      tracker.push(activities, 0);
      presenter.push(activities);
    }
    // The first collection only queues dead buffers to be freed.
    gc();
    gc();
    const { heapUsed, external } = Deno.memoryUsage();
    return heapUsed + external;
  });
  return second! - first!;
}

const growth: Record<string, number> = {};
for (const [format, open] of Object.entries(OPENERS)) {
  const lineOf = (event: unknown) => `${typeof event === "string" ? event : JSON.stringify(event)}\n`;
  growth[`${format} ids`] = growthOf(
    format,
    10_000,
    (n) => bytesOf(open(`${n}`.padEnd(800, "x")).map(lineOf).join("")),
  );
}
const MEBIBYTE = bytesOf("a".repeat(2 ** 20));
growth["JSON line"] = growthOf("claude-json", 70, () => MEBIBYTE);
growth["text line"] = growthOf("text", 8, () => MEBIBYTE);
growth["JSON line by the byte"] = growthOf("claude-json", 100_000, () => MEBIBYTE.subarray(0, 1));
growth["undetected line by the byte"] = growthOf("auto", 100_000, (n) => bytesOf('{"'[n] ?? "a"));
console.log(JSON.stringify(growth));
