import assert from "node:assert/strict";
import { LineReader } from "../../../src/model/activity/line-reader.ts";
import { rebuildState } from "../../../src/store/record/rebuild.ts";
import { parseState } from "../../../src/model/state/parse-state.ts";
import { UNKNOWN_IDENTITY } from "../../../src/model/state/run-state.ts";
import { Tracker } from "../../../src/model/state/tracker.ts";
import { stateOf } from "../../support/replay.ts";

const FOREIGN = `${import.meta.dirname}/../../../fixtures/records/foreign`;
const after = (...lines) => stateOf(lines.map((line) => `${line}\n`).join(""));

Deno.test("another program's record rebuilds to the state that it wrote", () => {
  const { state: written } = parseState(Deno.readTextFileSync(`${FOREIGN}/state.json`));
  const rebuilt = rebuildState(FOREIGN);
  for (const key of ["status", "agent", "model", "session", "elapsed_s", "todos", "counts", "last_text", "result"]) {
    assert.deepEqual(rebuilt[key], written[key], key);
  }
});

Deno.test("a wait ends with the next sign of work, but not with a warning, a metric or usage", () => {
  const waiting = ["[wait] permission: Bash rm", "[warn] w", "[metric] a=1", "[usage] input=1", ""];
  assert.deepEqual(after(...waiting).waiting, { kind: "permission", text: "Bash rm", since: "1970-01-01T00:00:00Z" });
  for (const line of ["prose", "[done] Bash", "[think]", "[note] n", "[step] s", "[run] result success"]) {
    assert.equal(after(...waiting, line).status, "running", line);
  }
});

Deno.test("a busy subagent cannot hide an open request", () => {
  const lines = ["[wait] permission: one", "[asked] 1", "[tool] Read a", "[wait] input: two", "[asked] 2", "prose"];
  assert.equal(after(...lines).waiting.text, "one");
  assert.equal(after(...lines, "[answered] 1 allow").waiting.text, "two");
  assert.equal(after(...lines, "[answered] 2 reply", "[answered] 1 deny").status, "running");
  assert.deepEqual(after(...lines, "[end] cancelled exit 0").requests, []);
});

Deno.test("only an error that names an open tool is a tool error", () => {
  const { counts, open_tools } = after("[tool] A x", "[tool] B y", "[error] A: no", "[error] A: again", "[error] net");
  assert.deepEqual([counts.errors, counts.tool_errors, open_tools], [3, 1, ["B y"]]);
});

Deno.test("reasoning is not the last text", () => {
  const state = after("said", "[think]", "thought");
  assert.deepEqual([state.last_text, state.activity.kind, state.counts.text_lines], ["said", "think", 1]);
});

Deno.test("stages give progress and a forecast, and the last one is done only on success", () => {
  const run = (end) => {
    const tracker = new Tracker(UNKNOWN_IDENTITY, 0);
    ["[stage] 1/4 a", "[stage] 2/4 b", "[stage] 3/4 c", end].forEach((line, at) =>
      tracker.push(new LineReader().push(`${line}\n`), at * 10_000)
    );
    return tracker.snapshot();
  };
  assert.equal(run("x").eta_s, 30);
  assert.deepEqual(run("x").stages.map(({ ended_s }) => ended_s), [10, 20, null]);
  assert.equal(run("[end] success exit 0").progress.done, 3);
  assert.equal(run("[end] failed exit 1").progress.done, 2);
});

Deno.test("metrics keep their unit, 60 samples and 32 names", () => {
  const samples = Array.from({ length: 70 }, (_, n) => `[metric] __proto__=${n}`);
  const { metrics } = after("[metric] __proto__=1 ms", ...samples, ...samples.map((_, n) => `[metric] m${n}=1`));
  const [[name, { unit, n, history }]] = Object.entries(metrics);
  assert.deepEqual([name, unit, n, history.length, Object.keys(metrics).length], ["__proto__", "ms", 71, 60, 32]);
});

Deno.test("the last verdict counts, and nothing after the end does", () => {
  const state = after("[run] result success (5ms, 2 turns)", "[error] result api_error: 401", "[end] ?", "[tool] A");
  assert.deepEqual(state.result, { subtype: "api_error", detail: "api_error: 401", kind: "error" });
  assert.deepEqual([state.status, state.outcome.kind, state.counts.turns, state.counts.tools], [
    "ended",
    "unknown",
    2,
    0,
  ]);
});

Deno.test("a state file with a wrong type is refused, and the key is named", () => {
  const good = after("x");
  assert.equal(
    parseState(JSON.stringify({ ...good, counts: { tools: "3" } })).problem,
    'has a wrong value for "counts.tools"',
  );
  assert.equal(parseState('{"schema":').problem, "is not valid JSON");
  assert.equal(parseState(JSON.stringify({ schema: good.schema, status: "running" })).state.counts.tools, 0);
});

Deno.test("an interrupted call is no longer open, and is no error", () => {
  const { counts, open_tools } = after("[tool] A x", "[tool] B y", "[warn] A was interrupted", "[warn] B is slow");
  assert.deepEqual([counts.errors, counts.warnings, open_tools], [0, 2, ["B y"]]);
});
