/** SIGKILL of the recorder at seeded moments. FAULT_KILLS says how many, and FAULT_SEED which. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { PLAN } from "../e2e/workers.ts";
import { type Sandbox, sandbox } from "../support/cli.ts";

const KILLS = Number(Deno.env.get("FAULT_KILLS") ?? 10);
const SEED = Number(Deno.env.get("FAULT_SEED") ?? 1);
const OUTPUT = Deno.readFileSync(PLAN);
/** A real recording in about 0.2 s. */
const WORKER = `while IFS= read -r line; do printf '%s\\n' "$line"; sleep 0.004; done < "$0"; exit $1`;

/** A moment is a delay after a file of the record appears, or the few milliseconds at each end would never be hit. */
const ANCHORS = [
  { file: null, withinMs: 80 },
  { file: "display.txt", withinMs: 4 },
  { file: "state.json", withinMs: 20 },
  { file: "state.json", withinMs: 300 },
  { file: "state.json", withinMs: 300 },
  { file: "state.json", withinMs: 300 },
  { file: "events", withinMs: 3 },
  { file: "exit", withinMs: 1 },
  { file: "state", withinMs: 1 },
  { file: "capture", withinMs: 1 },
];

function seeded(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Without the event loop, whose timers are too coarse. */
function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

async function killOne(box: Sandbox, id: string, exit: number, file: string | null, delayMs: number) {
  const run = box.spawn(["run", "--id", id, "--agent", "claude", "--", "sh", "-c", WORKER, PLAN, String(exit)]);
  const giveUpAt = performance.now() + 60_000;
  while (file && !existsSync(box.record(id, file))) {
    assert.ok(performance.now() < giveUpAt, `${file} never appeared`);
    pause(0.1);
  }
  pause(delayMs);
  run.kill("SIGKILL");
  await run.wait();
}

/** Checks what a kill left, and names the stage at which it came. */
async function examine(box: Sandbox, id: string, exit: number, row): Promise<string> {
  const has = (file: string) => existsSync(box.record(id, file));
  if (!has("display.txt")) {
    assert.equal(row, undefined);
    return "no record yet";
  }
  const events = has("events.jsonl") ? Deno.readFileSync(box.record(id, "events.jsonl")) : new Uint8Array();
  assert.deepEqual(events, OUTPUT.subarray(0, events.length));
  const rebuild = await box.run(["state", id, "--rebuild"]);
  assert.equal(rebuild.code, 0, rebuild.stderr);
  const rebuilt = JSON.parse(rebuild.stdout);
  const outcome = exit === 0 ? "success" : "failed";
  if (rebuilt.status === "ended") {
    assert.deepEqual([rebuilt.outcome.kind, rebuilt.outcome.capture], [outcome, "complete"]);
    assert.deepEqual(Deno.readFileSync(box.record(id, "log.txt")), OUTPUT);
  }
  if (!has("state.json")) {
    assert.deepEqual([row.health, events.length], ["crashed", 0]);
    return "setting up: crashed";
  }
  const saved = box.read(box.record(id, "state.json"));
  if (JSON.parse(saved).status !== "ended") {
    assert.deepEqual([row.health, row.needs_person, has("capture")], ["crashed", true, false]);
    const stage = events.length === 0 ? "before output" : events.length < OUTPUT.length ? "mid-output" : "after output";
    return `${rebuilt.status === "ended" ? "after the closing line" : stage}: crashed`;
  }
  assert.equal(row.health, exit === 0 ? "done" : "failed");
  assert.equal(rebuild.stdout, saved);
  return `${has("capture") ? "after" : "before"} the last marker: its true ending`;
}

Deno.test(`a recorder killed at any of ${KILLS} moments leaves a true record`, async () => {
  await using box = sandbox();
  const random = seeded(SEED);
  const kills = Array.from({ length: KILLS }, (_, at) => {
    const { file, withinMs } = ANCHORS[at % ANCHORS.length]!;
    return { id: `k${at}`, file, delayMs: random() * withinMs, exit: random() < 0.5 ? 0 : 3 };
  });
  // A self-unpacking executable is not the one under test until it has unpacked.
  await box.run(["--version"]);
  for (const { id, exit, file, delayMs } of kills) await killOne(box, id, exit, file, delayMs);

  const rows = JSON.parse((await box.run(["list", "--json"])).stdout);
  const counts: Record<string, number> = {};
  for (const kill of kills) {
    const stage = await examine(box, kill.id, kill.exit, rows.find(({ id }) => id === kill.id)).catch((cause) => {
      throw new Error(`seed ${SEED}, ${JSON.stringify(kill)}`, { cause });
    });
    counts[stage] = (counts[stage] ?? 0) + 1;
  }
  if (Deno.env.has("FAULT_KILLS")) console.table(counts);
});
