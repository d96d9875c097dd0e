import assert from "node:assert/strict";
import { grok } from "../../../src/agents/grok/agent.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { workIn } from "../acp/work.ts";
import { renderEvents, replay } from "../../support/replay.ts";

const recorded = (name) =>
  replay("grok-json", [recordingsOf("grok").find((each) => each.name === `grok/${name}.composed`).stdout]);
const render = (...events) => renderEvents("grok-json", events);
const text = (data) => ({ type: "text", data });
const end = (stopReason) => ({ type: "end", stopReason });
const call = { type: "tool_call", toolCallId: "c", title: "run", rawInput: { command: "make" } };
const update = (status, rawOutput) => ({ type: "tool_call_update", toolCallId: "c", status, rawOutput });

Deno.test("the end names the model and session, and its totals replace the running sum", () => {
  const { model, session, usage } = recorded("plan").state;
  assert.deepEqual([model, session], ["grok-build", "00000000-0000-7000-8000-000000000a01"]);
  assert.deepEqual(usage, { input: 6000, output: 300, cached: 1200, cost_usd: 0.012, context_used: 1000 });
});

Deno.test("a completed command that exited 1 has failed, and its output is text", () => {
  assert.match(recorded("failing-denied").display, /^\[error\] run_terminal_command: exit 1: AttributeError/m);
  assert.equal(render(call, update("completed", { exit_code: 0, timed_out: true })).state.last_error, "run: timed out");
});

Deno.test("a cancel is a denial only when a tool was just refused", () => {
  assert.equal(recorded("failing-denied").state.result.subtype, "denied");
  assert.equal(render(call, update("failed", "No such file"), end("Cancelled")).state.result.kind, "cancelled");
});

Deno.test("older releases' stop reasons are understood", () => {
  assert.equal(render(text("Hi."), end("EndTurn")).renderer.answer, "Hi.");
});

Deno.test("a missing or unknown stop reason, or an empty turn, is unconfirmed", () => {
  assert.match(render(text("Hi."), end()).state.outcome.unconfirmed, /without saying how it went/);
  for (const reason of ["Paused", "stop"]) {
    assert.match(render(text("Hi."), end(reason)).state.outcome.unconfirmed, new RegExp(`"${reason}"`));
  }
  assert.match(render(end("end_turn")).state.outcome.unconfirmed, /nothing said or done/);
});

Deno.test("a running tool's new output is work, and its clock is not", () => {
  const running = (output, elapsed_ms) => update("in_progress", { output, elapsed_ms });
  const events = [call, running("a", 1), running("a", 2), running("ab", 3), { type: "available_commands" }];
  assert.deepEqual(workIn("grok-json", events), [true, true, false, true, false]);
});

Deno.test("an error with no end and a turn limit both fail", () => {
  assert.equal(render(text("Half"), { type: "error", message: "boom" }).state.last_error, "result error: boom");
  assert.deepEqual(render({ type: "max_turns_reached" }, end("cancelled")).lines, ["[error] result max_turns"]);
  assert.equal(render(text("Half"), end("max_tokens")).state.result.kind, "error");
});

Deno.test("a stream that just stops keeps its tokens, and has no verdict and no cost", () => {
  const { state } = render(text("Half"), { type: "usage", usage: { input_tokens: 8, output_tokens: 2 } });
  assert.deepEqual([state.result, state.usage], [null, { input: 8, output: 2, context_used: 8 }]);
});

Deno.test("an awkward task goes by file, and only a new session is given an id", () => {
  const launch = (task, resume) => grok.launch({ task, resume, model: null, extraArgs: [], recordDir: "/r" }).command;
  assert.equal(launch("-x", "s").join(" "), "grok --prompt-file /r/task.txt --output-format streaming-json --resume s");
  assert.match(launch("go", null).join(" "), /^grok -p go --output-format streaming-json --session-id [\da-f-]{36}$/);
});
