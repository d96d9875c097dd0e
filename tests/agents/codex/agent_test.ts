import assert from "node:assert/strict";
import { codex } from "../../../src/agents/codex/agent.ts";
import { recordingsOf } from "../../support/recordings.ts";
import { renderEvents, replay } from "../../support/replay.ts";

const recordings = new Map(recordingsOf("codex").map(({ name, stdout }) => [name.slice("codex/".length), stdout]));
const recorded = (name, options) => replay("codex-json", [recordings.get(name)], options);
const render = (...events) => renderEvents("codex-json", events);
const done = (type, fields) => ({ type: "item.completed", item: { id: "i", type, ...fields } });

Deno.test("a retry is a wait, and a fatal error is said once", () => {
  const { state, lines } = recorded("retry");
  assert.equal(lines[1], "[wait] retry 1/5: exceeded retry limit, last status: 429 Too Many Requests");
  assert.equal(state.counts.errors, 0);
  const { counts } = recorded("fatal-401").state;
  assert.deepEqual([counts.waits, counts.warnings, counts.errors], [5, 0, 1]);
});

Deno.test("commands are shown as the model wrote them, and fail with their last words", () => {
  assert.deepEqual(recorded("failing").lines.slice(1, 3), [
    `[tool] shell python3 -B -c "import calc; calc.mul(2, 3)"`,
    "[error] shell: exit 1: AttributeError: module 'calc' has no attribute 'mul'",
  ]);
  const command = String.raw`/bin/zsh -lc "echo \"it's\" "'$HOME'`;
  assert.equal(render(done("command_execution", { command })).lines[0], `[tool] shell echo "it's" $HOME`);
});

Deno.test("the first unfinished plan item is the active one", () => {
  assert.ok(recorded("plan").lines.includes("[todo] 2/3 active Add sub to calc.py"));
});

Deno.test("a continued run leaves out its predecessor's tokens", () => {
  const { usage } = recorded("resume", { earlierUsage: recorded("plan").state.usage }).state;
  assert.deepEqual([usage.input, usage.output, usage.cached], [1000, 50, 200]);
});

Deno.test("searches, MCP calls and declined edits are tools with their true result", () => {
  const { lines } = render(
    { type: "item.started", item: { id: "i", type: "web_search", query: "" } },
    done("web_search", { query: "deno" }),
    done("mcp_tool_call", { server: "db", tool: "get", arguments: { query: "x" }, error: { message: "down" } }),
    done("file_change", { changes: [{ path: "a" }, { path: "b" }], status: "declined" }),
    done("hologram"),
  );
  assert.deepEqual(lines, [
    "[tool] web_search deno",
    "[done] web_search",
    "[tool] db.get x",
    "[error] db.get: down",
    "[tool] edit a and 1 more",
    "[error] edit: declined",
    "[fact] denials=1",
    "[note] unhandled codex item type: hologram",
  ]);
});

Deno.test("a Codex stream that stops has no verdict and no answer, but keeps its last error", () => {
  const { state, renderer } = render(done("agent_message", { text: "Soon." }), {
    type: "error",
    message: '{"error":{"message":"Gone."}}',
  });
  assert.deepEqual([state.result, renderer.answer, state.last_error], [null, null, "Gone."]);
});

Deno.test("a task that is one of Codex's subcommands goes to stdin", () => {
  const { command, stdin } = codex.launch({ task: "review", model: null, resume: null, extraArgs: [] });
  assert.deepEqual([command.at(-1), stdin], ["-", "review"]);
});

Deno.test("a call with an unknown status has not succeeded, and subagents make the totals partial", () => {
  assert.doesNotMatch(render(done("file_change", { status: "novel" })).display, /^\[done\]/m);
  const spawned = done("collab_tool_call", { tool: "spawn_agent", status: "completed" });
  assert.equal(render(spawned, { type: "turn.completed" }).state.usage_lacks, "subagents");
});
