import assert from "node:assert/strict";
import { TERMINAL_REASONS } from "../../../src/agents/claude/catalogue.ts";
import { elicitationResult } from "../../../src/agents/claude/elicitation.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { StderrProgress } from "../../../src/recorder/headless/stderr-progress.ts";
import { tidyTurns } from "../../../src/ui/cards/tidy-turns.ts";
import { Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { bytesOf, renderEvents, replay } from "../../support/replay.ts";

const caseFile = (name) => `${import.meta.dirname}/../../../fixtures/cases/claude/${name}.jsonl`;
const played = (name) => replay("claude-json", [Deno.readFileSync(caseFile(name))]);
const render = (...events) => renderEvents("claude-json", events);
const system = (subtype, more) => ({ type: "system", subtype, uuid: "u", ...more });
const calls = (name, input = {}) => ({
  type: "assistant",
  message: { content: [{ type: "tool_use", id: "c", name, input }] },
});
const success = { type: "result", subtype: "success", is_error: false, result: "Done.", num_turns: 1 };
const started = (task_type, more) =>
  system("task_started", { task_id: "a", tool_use_id: "t", task_type, description: "Job", ...more });
const stopped = system("task_notification", { task_id: "a", tool_use_id: "t", status: "stopped" });

Deno.test("only the terminal reason `completed` is a success", () => {
  assert.match(played("hook-ended-turn").state.result.detail, /^hook_stopped/);
  for (const terminal_reason of TERMINAL_REASONS.keys()) {
    const right = terminal_reason === "completed"
      ? "success"
      : /^aborted/.test(terminal_reason)
      ? "cancelled"
      : "error";
    assert.equal(render({ ...success, terminal_reason }).state.result.kind, right, terminal_reason);
  }
});

Deno.test("an unknown reason or subtype is unconfirmed, and quoted", () => {
  for (const key of ["terminal_reason", "subtype"]) {
    const { state } = render({ ...success, [key]: "moon_phase" });
    assert.equal(state.result, null);
    assert.match(state.outcome.unconfirmed, /"moon_phase"/);
  }
});

Deno.test("a subagent that never finished leaves the run unconfirmed", () => {
  assert.match(played("background-killed").state.outcome.unconfirmed, /"Audit the cart" was stopped/);
  const counted = { ...success, subagent_stats: { killed: { system: 1 } } };
  for (const events of [[started("local_agent"), success, stopped], [started("local_agent"), success], [counted]]) {
    assert.match(render(...events).state.outcome.unconfirmed, /subagent.*was stopped/);
  }
});

Deno.test("a background command that was killed is said to be cut off", () => {
  for (const after of [[stopped], []]) {
    const { outcome } = render(started("local_bash"), success, ...after).state;
    assert.deepEqual([outcome.kind, outcome.cut_off], ["success", 'the background task "Job"']);
  }
});

Deno.test("a task that the model stopped, made up for or never knew of is no loss", () => {
  for (
    const events of [
      [started("local_agent"), calls("TaskStop", { task_id: "a" }), stopped],
      [started("local_agent"), stopped, calls("Read")],
      [started("local_agent", { ambient: true }), stopped],
    ]
  ) {
    const { outcome } = render(...events, success).state;
    assert.deepEqual([outcome.kind, outcome.cut_off], ["success", null]);
  }
});

Deno.test("structured output is the answer when the result is empty", () => {
  assert.equal(render({ ...success, result: "", structured_output: { a: [1] } }).renderer.answer, '{"a":[1]}');
});

Deno.test("a subagent that shows no message still has its tokens counted", () => {
  const { input, output } = played("helper-tokens").state.usage;
  assert.deepEqual([input, output], [42_000, 800]);
});

Deno.test("a server that failed and Claude's own warnings are each shown once", () => {
  assert.equal(played("mcp-failure-silent").state.last_warning, "the MCP server ledgerdb is not available: failed");
  const warning = system("informational", { level: "warning", content: "Low disk" });
  assert.deepEqual(render(warning, warning, system("informational", { level: "info", content: "x" })).lines, [
    "[warn] Low disk",
  ]);
});

Deno.test("a first event that is like Cursor's does not override the named format", () => {
  const { state } = played("format-overridden");
  assert.deepEqual([state.counts.tools, state.usage.cost_usd, state.last_warning], [1, 0.02, null]);
});

Deno.test("an event that shows nothing is progress only if it is work", () => {
  const renderer = createRenderer("claude-json");
  const task = (total_tokens, duration_ms) =>
    system("task_progress", { task_id: "a", usage: { total_tokens, duration_ms } });
  for (
    const [event, isWork] of [
      [system("thinking_tokens"), true],
      [{ type: "stream_event", event: { type: "content_block_delta", delta: { partial_json: "{" } } }, true],
      [{ type: "stream_event", event: { type: "ping" } }, false],
      [{ type: "keep_alive" }, false],
      [{ type: "tool_progress", elapsed_time_seconds: 30 }, false],
      [task(5, 1), true],
      [task(5, 2), false],
      [task(6, 3), true],
    ]
  ) {
    assert.deepEqual(renderer.push(bytesOf(`${JSON.stringify(event)}\n`)), []);
    assert.equal(renderer.takeProgress(), isWork, JSON.stringify(event));
  }
});

Deno.test("stderr that repeats itself with other numbers is no news", () => {
  const progress = new StderrProgress();
  const lines = ["waiting 59s\n", "waiting 1m 0.5s\r", "connected\n", "waiting 2s\n"];
  assert.deepEqual(lines.map((line) => progress.isNews(bytesOf(line))), [true, false, true, false]);
});

Deno.test("keep-alives on stdout and stderr do not put off --idle-timeout", async () => {
  await using box = new Sandbox();
  box.write(
    "timer.py",
    `import sys, time
print(open(sys.argv[1]).read(), end="", flush=True)
for n in range(15):
    time.sleep(1)
    print('{"type":"tool_progress","heartbeat":true}', flush=True)
    print(f"still waiting, {n}s", file=sys.stderr, flush=True)
`,
  );
  const command = ["python3", box.path("timer.py"), caseFile("keepalive-hides-stall")];
  const { stdout } = await box.run(["run", "--format", "claude-json", "--idle-timeout", "3s", "--", ...command]);
  assert.match(stdout, /reached its --idle-timeout/);
});

Deno.test("a shell loop that prints a keep-alive and sleeps is stalled", async () => {
  await using box = new Sandbox();
  const loop = `cat "$0"; for n in 1 2 3 4 5 6 7 8 9 10 11 12; do sleep 2; echo '{"type":"keep_alive"}'; done`;
  const command = ["sh", "-c", loop, caseFile("keepalive-hides-stall")];
  const run = box.spawn(["run", "--id", "r", "--format", "claude-json", "--stall-after", "6s", "--", ...command]);
  await eventually(async () => assert.match((await box.run(["explain", "r"])).stdout, /stalled/), {
    timeoutMs: 20_000,
    intervalMs: 1000,
  });
  run.kill("SIGINT");
  await run.wait();
});

Deno.test("an answer fills in an MCP server's form", () => {
  const properties = { name: { type: "string" }, sure: { type: "boolean" }, count: { type: "integer", default: 1 } };
  const result = (answer) => elicitationResult(answer, { requested_schema: { properties } });
  assert.deepEqual(result({ how: "reply", text: "Ada\nno" }).content, { name: "Ada", sure: false, count: 1 });
  assert.deepEqual(result({ how: "reply", text: '{"count":4}' }).content, { count: 4 });
  assert.deepEqual(result({ how: "allow" }), { action: "accept", content: { count: 1 } });
  assert.deepEqual(result({ how: "deny", message: null }), { action: "decline" });
});

Deno.test("a count of turns is worded for a person", () => {
  assert.deepEqual(["(9ms, 1 turns)", "(9ms, ? turns, 1 denied)", "(9ms, 11 turns)"].map(tidyTurns), [
    "(9ms, 1 turn)",
    "(9ms, 1 denied)",
    "(9ms, 11 turns)",
  ]);
});
