import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

const AUTOPILOT = ["--autopilot", "--allow-all-tools", "--max-autopilot-continues=1"];

Deno.test("truth: a Copilot autopilot that never reaches task_complete has failed", async () => {
  await using box = await agentSandbox("copilot", { turns: [{ text: "Still at it.", repeat: true }] });
  const { code, display } = await checkedRun(box, "copilot", AUTOPILOT);
  assert.equal(code, 1);
  assert.match(display, /^\[error\] result incomplete: autopilot/m);
});

Deno.test("truth: the summary of Copilot's task_complete is the answer", async () => {
  const summary = "Two faults found.\n1. There is no sub.\n2. There are no tests.";
  await using box = await agentSandbox("copilot", {
    turns: [{ tools: [{ name: "task_complete", args: { summary } }] }],
  });
  const { code, display } = await checkedRun(box, "copilot", AUTOPILOT);
  assert.equal(code, 0, display);
  assert.equal((await box.run(["read", "r"])).stdout.trim(), summary);
});

Deno.test("truth: an MCP server that Copilot cannot start is named once", async () => {
  await using box = await agentSandbox("copilot", "copilot/hello");
  const config = { mcpServers: { tickets: { type: "local", command: "false", args: [], tools: ["*"] } } };
  const { code, display } = await checkedRun(box, "copilot", [`--additional-mcp-config=${JSON.stringify(config)}`]);
  assert.equal(code, 0, display);
  assert.equal(display.match(/^\[warn\] MCP server tickets failed/gm)?.length, 1, display);
});
