import assert from "node:assert/strict";
import { copilot } from "../../../src/agents/copilot/agent.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { renderEvents, replay } from "../../support/replay.ts";

const recordings = new Map(recordingsOf("copilot").map(({ name, stdout }) => [name.slice("copilot/".length), stdout]));
const recorded = (name) => replay("copilot-json", [recordings.get(name)]);
const render = (...events) => renderEvents("copilot-json", events.flat());
const event = (type, data = {}, more = {}) => ({ type, data, ...more });
const sql = (query, success = true) => [
  event("tool.execution_start", { toolCallId: "c", toolName: "sql", arguments: { query } }),
  event("tool.execution_complete", { toolCallId: "c", success }),
];
const result = (exitCode) => ({ type: "result", sessionId: "s", exitCode });
const twoItems = sql("INSERT INTO todos (id, title) VALUES ('a', 'A'), ('b', 'B')");
const planOf = ({ state }) => state.todos.map(({ text, status }) => `${text} ${status}`).join(", ");

Deno.test("a command that exits 1 has failed although Copilot calls it a success", () => {
  const failure = "[error] bash: exit 1: AttributeError: module 'calc' has no attribute 'mul'";
  assert.ok(recorded("failing").lines.includes(failure));
});

Deno.test("reasoning is shown once and before its answer, streamed or not", () => {
  assert.equal(recorded("reasoning-unicode").display.split("Choosing a language").length, 2);
  const { lines } = render(
    event("assistant.message", { content: "Yes.", reasoningText: "Hm." }),
    event("assistant.reasoning", { reasoningId: "r", content: "Hm." }),
  );
  assert.deepEqual(lines, ["[think]", "Hm.", "[say]", "Yes."]);
});

Deno.test("retries name their cause", () => {
  assert.ok(recorded("retry").lines.includes("[wait] retry 2: 503 The server is overloaded."));
});

Deno.test("a subagent's words and faults are not the run's", () => {
  const { renderer } = render(
    event("assistant.message", { content: "Mine." }),
    event("assistant.message", { content: "Theirs." }, { agentId: "x" }),
    event("session.error", { message: "Their quota" }, { agentId: "x" }),
    result(0),
  );
  assert.equal(renderer.answer, "Mine.");
});

Deno.test("only a clean result is a success", () => {
  const kind = (...events) => render(event("assistant.message", { content: "Hi" }), ...events).state.result?.kind;
  assert.equal(kind(event("assistant.idle")), undefined);
  assert.equal(kind(result(1)), "error");
  assert.equal(kind(event("session.error", { message: "Quota" }), result(0)), "error");
  assert.equal(kind(event("abort"), result(0)), "cancelled");
  assert.equal(kind(event("session.error"), event("assistant.turn_start"), result(0)), "success");
});

Deno.test("the plan follows the SQL that models write", () => {
  for (
    const [query, plan] of [
      [`update "todos" set status="done", updated_at=datetime('now') where id in ('a','b');`, "A done, B done"],
      ["UPDATE todos SET status = CASE id WHEN 'a' THEN 'done' ELSE 'in_progress' END", "A done, B active"],
      ["UPDATE todos SET status = CASE WHEN id='b' THEN 'done' ELSE status END", "A pending, B done"],
      ["UPDATE todos SET status='done' WHERE status!='done' AND (id LIKE 'b%' OR id='z')", "A pending, B done"],
      ["-- it's; gone\nDELETE FROM todos WHERE todos.id = 'a'", "B pending"],
      ["DELETE FROM todos", ""],
      ["INSERT INTO todos (title, id) VALUES ('It''s; (C)', 'c')", "A pending, B pending, It's; (C) pending"],
      ["INSERT OR IGNORE INTO todos (id, title) VALUES ('a', 'X')", "A pending, B pending"],
      ["INSERT OR REPLACE INTO todos (id, title) VALUES ('a', 'X')", "X pending, B pending"],
      [
        "INSERT INTO todos (id,title,status) VALUES ('a','X','done') ON CONFLICT(id) DO UPDATE SET status=excluded.status",
        "A done, B pending",
      ],
      ["INSERT INTO todo_deps VALUES ('b', 'a'); SELECT * FROM todos", "A pending, B pending"],
    ]
  ) {
    const seen = render(twoItems, sql(query));
    assert.deepEqual([planOf(seen), seen.state.counts.warnings, seen.state.counts.tools], [plan, 0, 0], query);
  }
});

Deno.test("SQL that failed or cannot be followed leaves the plan alone, and says so", () => {
  const failed = render(twoItems, sql("DELETE FROM todos", false));
  const opaque = render(twoItems, sql("UPDATE todos SET status='done' WHERE id IN (SELECT id FROM other)"));
  assert.deepEqual([failed, opaque].map(planOf), ["A pending, B pending", "A pending, B pending"]);
  assert.equal(failed.state.last_error, "sql: failed");
  assert.match(opaque.state.last_warning, /out of date/);
});

Deno.test("a session id is chosen only when the user has not chosen a session", () => {
  const launch = (extraArgs) => copilot.launch({ task: "t", model: null, resume: null, extraArgs }).command.join(" ");
  assert.match(launch([]), /--session-id=[-0-9a-f]{36}$/);
  assert.doesNotMatch(launch(["--continue"]), /--session-id/);
});

Deno.test("Copilot's tokens come from its usage file, less what earlier runs used, and a bad file costs nothing", () => {
  const usageAfter = (file) => {
    const renderer = createRenderer("copilot-json", {
      usageReport: () => file,
      earlierUsage: { input: 1000, output: 50, cached: 200 },
    });
    renderer.push(new TextEncoder().encode('{"type":"result","sessionId":"s","exitCode":0}\n'));
    const activities = renderer.end();
    assert.ok(renderer.settled && renderer.skipped === 0);
    return activities.map(({ usage }) => usage);
  };
  const model = { usage: { inputTokens: 2000, outputTokens: 100, cacheReadTokens: 400 } };
  assert.deepEqual(usageAfter(JSON.stringify({ modelMetrics: { a: model, b: model } })), [
    { input: 3000, output: 150, cached: 600 },
  ]);
  for (const bad of [null, "", '{"modelMetrics":{"a"', "[]", '{"modelMetrics":{"a":{"usage":{"inputTokens":"x"}}}}']) {
    assert.deepEqual(usageAfter(bad), []);
  }
});

const reply = event("assistant.message", { content: "Working." });
const autopilot = [event("user.message", { agentMode: "autopilot" }), event("assistant.turn_start"), reply];
const complete = (data) => event("session.task_complete", { summary: "All five.", ...data });

Deno.test("autopilot succeeds only with an accepted task_complete, whose summary is the answer", () => {
  for (
    const [events, cause] of [
      [[], /without reaching task_complete/],
      [[event("session.autopilot_stopped", { reason: "cap_reached" })], /cap_reached/],
      [[complete({ success: false })], /not accepted: All five/],
      [[complete({ outcome: "blocked" })], /blocked/],
      [[event("abort", { reason: "autopilot_credit_limit" })], /autopilot_credit_limit/],
      [[complete({}), event("user.message", { isAutopilotContinuation: true })], /without reaching/],
    ]
  ) {
    const { result: verdict } = render(autopilot, events, result(0)).state;
    assert.equal(verdict.kind, "error");
    assert.match(verdict.detail, cause);
  }
  const retried = render(autopilot, complete({ success: false }), autopilot, complete({ success: true }), result(0));
  assert.equal(retried.renderer.answer, "All five.");
});

Deno.test("a reply that was cut short fails the run unless another follows", () => {
  const cut = event("assistant.usage", { finishReason: "length" });
  assert.equal(render(reply, cut, result(0)).state.result.subtype, "max_tokens");
  assert.equal(render(reply, cut, event("assistant.turn_start"), reply, result(0)).state.result.kind, "success");
});

Deno.test("an MCP server that failed or needs a login is named once", () => {
  const servers = ["failed", "needs-auth", "connected", "disabled"].map((status, at) => ({ name: `s${at}`, status }));
  const loaded = event("session.mcp_servers_loaded", { servers });
  assert.deepEqual(render(loaded, loaded).lines, ["[warn] MCP server s0 failed", "[warn] MCP server s1 needs a login"]);
});
