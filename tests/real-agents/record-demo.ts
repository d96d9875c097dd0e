/**
 * Rewrites src/agents/demo/recording.json from a run of the real Claude Code against the mock model:
 * deno task test:agents claude --filter=demo tests/real-agents/record-demo.ts && deno fmt src/agents/demo
 */
import assert from "node:assert/strict";
import { agentSandbox } from "./harness.ts";

const CHECKS = `import sys
from calc import add, mean

assert add(2, 3) == 5
assert mean([4]) == 4
assert mean([1, 2, 6]) == 3
try:
    mean([])
except ValueError:
    print("4 passed")
except Exception as error:
    sys.exit(f"FAIL mean([]): {error}")
`;

/** Left out, because the recording is embedded in the executable and the replay does not need them. */
const LEFT_OUT = new Set([
  ...["uuid", "timestamp", "request_id", "context_management", "stop_sequence", "ttft_ms", "caller", "signature"],
  ...["structuredPatch", "originalFile", "parent_tool_use_id", "oldTodos", "newTodos"],
  // The mock model is free, and a price would make a new user think that the demo was not.
  ...["total_cost_usd", "costUSD"],
]);

function trimmed(line: string) {
  const event = JSON.parse(line, (key, value) => LEFT_OUT.has(key) ? undefined : value);
  const { type, subtype, cwd, session_id, model } = event;
  if (subtype === "init") return [{ type, subtype, cwd, session_id, model }];
  // Of the partial messages only prose is kept; the rest comes again in the whole message.
  const part = event.event;
  if (part?.delta?.type === "input_json_delta" || part?.content_block?.type === "tool_use") return [];
  if (part?.type.startsWith("message_") || part?.type === "content_block_stop") return [];
  if (subtype === "status" || part?.delta?.type === "signature_delta") return [];
  return [{ ...event, session_id: undefined }];
}

Deno.test("the demo is recorded from a real run", async () => {
  await using box = await agentSandbox("claude", "claude/demo");
  box.write("calc/check.py", CHECKS);
  // TodoWrite gives the whole plan at once, which reads better than tasks created one by one.
  box.env.CLAUDE_CODE_ENABLE_TASKS = "0";
  const task = "Add mean() to calc.py and get the checks passing.";
  const run = await box.run(["run", "--agent", "claude", "--id", "r", task, "--agent-arg=--include-partial-messages"]);
  assert.equal(run.code, 0, run.stdout + run.stderr);
  const { todo_counts: plan, counts } = box.state("r");
  assert.deepEqual([plan.done, plan.total, counts.tool_errors], [5, 5, 1], run.stdout);

  const lines = box.read(box.record("r", "events.jsonl")).replaceAll(box.dir, "/home/dev").trim().split("\n");
  const recording = `[\n${lines.flatMap(trimmed).map((event) => JSON.stringify(event)).join(",\n")}\n]\n`;
  Deno.writeTextFileSync(new URL("../../src/agents/demo/recording.json", import.meta.url), recording);
});
