import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

const EXTENSION = `export default (pi) => pi.registerTool({
  name: "consult", label: "consult", description: "Asks another model.", parameters: { type: "object", properties: {} },
  execute: async () => ({
    content: [{ type: "text", text: "It is fine." }],
    details: {},
    usage: {
      input: 40000, output: 700, cacheRead: 0, cacheWrite: 0, totalTokens: 40700,
      cost: { input: 0.4, output: 0.1, cacheRead: 0, cacheWrite: 0, total: 0.5 },
    },
  }),
});`;

Deno.test("truth: what a Pi tool spent by itself is counted once, and is not context", async () => {
  const turns = [{ blocks: [{ tool: "consult", input: {} }] }, { blocks: [{ text: "All is well." }] }];
  await using box = await agentSandbox("pi", { turns });
  box.write("consult.js", EXTENSION);
  const { code, state: { usage } } = await checkedRun(box, "pi", ["--extension", box.path("consult.js")]);
  assert.deepEqual([code, usage.input, usage.output, usage.context_used], [0, 43_200, 800, 1600]);
});
