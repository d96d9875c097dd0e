import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

Deno.test("truth: OpenCode's totals say that they leave out its subagents", async () => {
  await using box = await agentSandbox("opencode", "opencode/subagent");
  const { code, state } = await checkedRun(box, "opencode");
  assert.deepEqual([code, state.usage.output, state.usage_lacks], [0, 100, "subagents"]);
  assert.match((await box.run(["usage"])).stdout, /\dk\+ [^]*^\+ not counting subagents\.$/m);
});
