/** The peak memory of one very long run. It is made once, and its record needs 2 GB of disk until it has been checked. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { type Figure, measure } from "../measure.ts";
import { claudeStream } from "../streams.ts";

const COPIES = 40;

export default async function memory(box: Sandbox): Promise<Figure[]> {
  const stream = await claudeStream(box);
  const record = box.path("record");
  const peakMiB = async (copies: number): Promise<number> => {
    const worker = ["cat", ...Array(copies).fill(stream)];
    const command = [executable(), "run", "--agent", "claude", "--check", "--dir", record, "--", ...worker];
    const cost = await measure(box, { command });
    assert.equal(Deno.statSync(`${record}/events.jsonl`).size, copies * Deno.statSync(stream).size);
    Deno.removeSync(record, { recursive: true });
    return cost.peakMiB;
  };
  // A build's first run compiles it, which takes more memory than any run.
  await peakMiB(1);
  const baseline = { name: "50 MB", value: await peakMiB(1) };
  return [{ name: "run, 2 GB: memory", value: await peakMiB(COPIES), unit: "MiB", baseline, target: { under: 60 } }];
}
