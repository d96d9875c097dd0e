import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { agentSandbox } from "./harness.ts";

Deno.test("a real agent whose model never answers is stalled", async () => {
  await using box = await agentSandbox("stall", { turns: [{ blocks: [{ text: "Too late." }], delayMs: 3_600_000 }] });
  const run = box.spawn(["run", "--agent", "claude", "--id", "r", "--stall-after", "10s", "Say hello."]);
  await eventually(() => box.model.requests.length > 0);
  await eventually(async () => {
    const { health, reason } = JSON.parse((await box.run(["explain", "r", "--json"])).stdout);
    assert.match(`${health}: ${reason}`, /^stalled: No output and no process activity/);
  }, { timeoutMs: 90_000, intervalMs: 1000 });
  run.kill("SIGINT");
  await run.wait();
  assert.equal(box.state("r").outcome.kind, "cancelled");
});
