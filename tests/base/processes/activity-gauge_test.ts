import assert from "node:assert/strict";
import { ActivityGauge } from "../../../src/base/processes/activity-gauge.ts";

/** Whether any beat after the first minute is busy. `use` gives the CPU ms and bytes of each two-second beat. */
function looksBusy(use) {
  const gauge = new ActivityGauge(300_000);
  const process = { pid: 2, parent: 1, started: "0", cpuMs: 3000, ioBytes: 5e7 };
  return Array.from({ length: 150 }, (_, beat) => {
    const [cpuMs, ioBytes] = use(beat);
    process.cpuMs += cpuMs;
    process.ioBytes += ioBytes;
    return gauge.isBusy([{ ...process }], (beat + 1) * 2000);
  }).slice(30).includes(true);
}

for (
  const [what, busy, use] of [
    ["rewriting a log every ten seconds", false, (beat) => beat % 5 ? [0, 48] : [30, 260_000]],
    ["collecting garbage now and then", false, (beat) => beat % 20 ? [10, 80] : [400, 0]],
    ["a build that gets 1% of a core", true, () => [20, 0]],
    ["a slow download", true, () => [0, 20_000]],
    ["two seconds of work a minute", true, (beat) => beat % 30 ? [0, 0] : [2000, 0]],
  ]
) Deno.test(`${what} is ${busy ? "" : "not "}work`, () => assert.equal(looksBusy(use), busy));

Deno.test("a child's use is counted once, although its parent inherits it", () => {
  const gauge = new ActivityGauge(300_000);
  const parent = { pid: 2, parent: 1, started: "0", cpuMs: 10, ioBytes: 1 };
  gauge.isBusy([parent, { pid: 3, parent: 2, started: "0", cpuMs: 500, ioBytes: 70 }], 2000);
  gauge.isBusy([{ ...parent, cpuMs: 610, ioBytes: 71 }], 4000);
  assert.deepEqual(gauge.totals, { cpuMs: 610, ioBytes: 71 });
});

for (
  const [what, busy, agentMs, toolMs] of [
    ["an agent that polls a hung tool with 6% of a core", false, 120, 0],
    ["an agent that runs a tool in its own process", true, 600, 0],
    ["a tool that gets 1% of a core while its agent waits", true, 120, 20],
  ]
) {
  Deno.test(`${what} is ${busy ? "" : "not "}work`, () => {
    const gauge = new ActivityGauge(300_000);
    const beats = Array.from({ length: 60 }, (_, beat) =>
      gauge.isBusy([
        { pid: 2, parent: 1, started: "0", cpuMs: beat * agentMs, ioBytes: beat * 20_000, waits: true },
        { pid: 3, parent: 2, started: "0", cpuMs: beat * toolMs, ioBytes: 0 },
      ], (beat + 1) * 2000));
    assert.deepEqual(new Set(beats.slice(30)), new Set([busy]));
  });
}
