import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";

const RUN = ["run", "--agent", "claude", "--id", "r"];
const step = { blocks: [{ tool: "Bash", input: { command: "echo hi", description: "Greet" } }] };
const done = { blocks: [{ text: "Done." }] };

Deno.test("Claude Code stops itself at --max-cost, and the run names that cap", async () => {
  await using box = await agentSandbox("claude", { turns: [step, step, step, done] });
  const { code, stderr } = await box.run([...RUN, "--max-cost", "0.0001", "Greet."]);
  assert.equal(code, 1);
  assert.match(stderr, /enforced as it goes, by the agent itself/);
  assert.match(box.read(box.record("r", "events.jsonl")), /error_max_budget_usd/);
  assert.match(box.state("r").outcome.rejected, /^It reached its --max-cost of \$0\.0001, having used \$/);
  assert.ok(box.state("r").counts.tools <= 1);
});

Deno.test("Claude Code's own cap leaves out what a resumed conversation cost before", async () => {
  await using box = await agentSandbox("claude", { turns: [step, step, step, step, step, done, step, done] });
  assert.equal((await box.run([...RUN, "--check", "Greet."])).code, 0);
  const cap = (box.state("r").usage.cost_usd * 0.8).toFixed(6);
  const { code, stdout } = await box.run(["send", "--check", "--max-cost", cap, "r", "Again."]);
  assert.equal(code, 0, stdout);
});
