import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { testDefaultCommand } from "./default-command.ts";

const RUN = ["run", "--agent", "opencode", "--id", "r", "--check"];

testDefaultCommand("opencode", { planLength: 3, awkwardTasks: { "with double quotes": 'Print "hello" twice' } });

Deno.test("opencode: the stop that ends a compaction's summary is not a verdict", async () => {
  await using box = await agentSandbox("opencode", "opencode/compaction");
  const { code, stdout, stderr } = await box.run([...RUN, "Look around."]);
  assert.equal(code, 0, stdout + stderr);
  const display = box.read(box.record("r", "display.txt"));
  assert.deepEqual(display.match(/^\[(note\] context|run\] result).*/gm), [
    "[note] context compacted",
    "[run] result success",
  ]);
  assert.doesNotMatch(display, /Continue if you have/);
});
