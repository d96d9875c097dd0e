import assert from "node:assert/strict";
import { join } from "node:path";
import { USAGE } from "../support/mock-model/openai-gemini/scenario.ts";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

const ALLOW = ["--skip-trust", "--approval-mode=yolo"];
const READ = { tools: [{ name: "read_file", args: { file_path: "calc.py" } }] };
const STOP = `echo '{"continue":false,"stopReason":"Not on a Friday."}'`;

async function runWithHook(event: string) {
  await using box = await agentSandbox("gemini", { turns: [READ, { text: "It adds." }] });
  const path = join(box.home, ".gemini/settings.json");
  const hooks = { [event]: [{ hooks: [{ type: "command", command: STOP }] }] };
  box.write(path, JSON.stringify({ ...JSON.parse(box.read(path)), hooks }));
  return await checkedRun(box, "gemini", ALLOW);
}

Deno.test("truth: a Gemini turn that a tool's hook stopped has failed", async () => {
  const { code, display } = await runWithHook("BeforeTool");
  assert.equal(code, 1);
  assert.match(display, /^\[error\] result error: .*Not on a Friday/m);
});

Deno.test("truth: Gemini's success with no model call is unconfirmed", async () => {
  const { code, display } = await runWithHook("BeforeAgent");
  assert.equal(code, 1);
  assert.match(display, /never called the model/);
});

Deno.test("truth: Gemini may finish its work without a closing word", async () => {
  await using box = await agentSandbox("gemini", { turns: [READ, { text: "", repeat: true }] });
  assert.equal((await checkedRun(box, "gemini", ALLOW)).code, 0);
});

Deno.test("truth: Gemini's thinking counts as output", async () => {
  await using box = await agentSandbox("gemini", "gemini/hello");
  const { code, state } = await checkedRun(box, "gemini", ALLOW);
  assert.deepEqual([code, state.usage.output], [0, USAGE.output + USAGE.reasoning]);
});
