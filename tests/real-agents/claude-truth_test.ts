// Runs in which the real Claude Code exits 0 and says "success", whatever happened.
// With RECORD_TO=FOLDER, each run's events are also saved there, to become fixtures.
import assert from "node:assert/strict";
import { join } from "node:path";
import { answer, blockedRun } from "./asking.ts";
import { agentSandbox } from "./harness.ts";

const says = (text, more = {}) => ({ blocks: [{ text }], ...more });
const calls = (tool, input) => ({ blocks: [{ tool, input }] });
const flags = (...args) => args.map((arg) => `--agent-arg=${arg}`);
const hook = (event, command) =>
  flags(`--settings=${JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } })}`);
const servers = (mcpServers) => flags(`--mcp-config=${JSON.stringify({ mcpServers })}`);
const STOP = `echo '{"continue":false,"stopReason":"releases are frozen"}'`;
const HELPER = { description: "Audit the cart", prompt: "Audit it.", subagent_type: "general-purpose" };

function record(box, name) {
  const folder = Deno.env.get("RECORD_TO");
  const events = box.read(box.record("r", "events.jsonl")).replaceAll(box.path(""), "/home/dev")
    .replaceAll(box.path("").replaceAll("/", "-"), "-home-dev");
  if (folder) Deno.writeTextFileSync(join(folder, `${name}.jsonl`), events);
}

async function play(name, scenario, args = [], env = {}, task = "Do the job.") {
  await using box = await agentSandbox("claude", scenario);
  Object.assign(box.env, env);
  const { code, stdout } = await box.run(["run", "--agent", "claude", "--id", "r", "--check", ...args, task]);
  record(box, name);
  const { health, reason } = JSON.parse((await box.run(["explain", "r", "--json"])).stdout);
  assert.equal(code === 0, health === "done", stdout);
  assert.doesNotMatch(stdout, /unhandled/);
  return {
    status: `${health}: ${reason}`,
    stdout,
    state: box.state("r"),
    answer: (await box.run(["read", "r"])).stdout,
  };
}

Deno.test("a turn that a hook stopped has failed", async () => {
  const turns = [calls("Bash", { command: "python3 -V" })];
  assert.match((await play("hook-stopped", { turns }, hook("PreToolUse", STOP))).status, /^failed: .*hook_stopped/);
});

Deno.test("a prompt that a hook refused is not done, and the hook is quoted", async () => {
  const { status } = await play("prompt-refused", { turns: [] }, hook("UserPromptSubmit", "echo frozen >&2; exit 2"));
  assert.match(status, /^unconfirmed: .*never asked.*frozen/);
});

Deno.test("an empty reply is not done", async () => {
  const { status } = await play("empty-reply", { turns: [{ blocks: [], repeat: "forever" }] });
  assert.match(status, /^unconfirmed: .*nothing said or done/);
});

Deno.test("a slash command that needs no model is done", async () => {
  assert.match((await play("slash-command", { turns: [] }, [], {}, "/cost")).status, /^done/);
});

Deno.test("a run whose background subagent was killed is not done", async () => {
  const { status } = await play(
    "subagent-killed",
    {
      turns: [calls("Agent", { ...HELPER, run_in_background: true }), says("The audit has started.")],
      side: [{ first: HELPER.prompt, turns: [says("Too late.", { delayMs: 40_000 })] }],
    },
    [],
    { CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: "1000" },
  );
  assert.match(status, /^unconfirmed: .*"Audit the cart" was stopped/);
});

Deno.test("a run whose background command was killed is done, and says so", async () => {
  const serve = calls("Bash", { command: "sleep 900", description: "Serve", run_in_background: true, timeout: 3000 });
  const turns = [serve, says("It is serving."), says("The server stopped.")];
  const { status } = await play("command-killed", { turns }, ["--timeout", "30s"]);
  assert.match(status, /^done: .*"Serve" was cut off/);
});

Deno.test("the tokens of a subagent that only answers are counted", async () => {
  const { state } = await play("subagent-quiet", {
    turns: [calls("Agent", { ...HELPER, run_in_background: false }), says("It is sound.")],
    side: [{ first: HELPER.prompt, turns: [says("Sound.", { inputTokens: 40_000 })] }],
  });
  assert.deepEqual([state.usage.input, state.usage.output], [2 * 1600 + 40_400, 150]);
});

Deno.test("structured output is the answer", async () => {
  const schema = { type: "object", properties: { bugs: { type: "number" } } };
  const turns = [calls("StructuredOutput", { bugs: 2 }), { blocks: [] }];
  const { answer } = await play("structured-output", { turns }, flags(`--json-schema=${JSON.stringify(schema)}`));
  assert.deepEqual(JSON.parse(answer), { bugs: 2 });
});

Deno.test("an MCP server that did not start, and a change of model, are warnings", async () => {
  const turns = [{ error: { status: 404, type: "not_found_error", message: "model: none" } }, says("Filed.")];
  const args = [...servers({ ledgerdb: { command: "false" } }), ...flags("--fallback-model=sonnet")];
  const { status, stdout } = await play("mcp-failed-fallback", { turns }, args);
  assert.match(status, /^done/);
  assert.match(stdout, /MCP server ledgerdb is not available: failed/);
  assert.match(stdout, /the model changed from \S+ to \S*sonnet/);
});

Deno.test("a hung tool reaches --idle-timeout, though Claude sends a heartbeat for it every 30 s", async () => {
  const turns = [calls("Bash", { command: "python3 -c 'import time; time.sleep(110)'" })];
  const { status, stdout } = await play("hung-tool", { turns }, ["--idle-timeout", "35s"]);
  assert.match(status, /^failed/);
  assert.match(stdout, /--idle-timeout/);
});

const ASKING_SERVER = `import json, sys
def send(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for line in sys.stdin:
    m = json.loads(line)
    method = m.get("method")
    if method == "initialize":
        send(id=m["id"], result={"protocolVersion": m["params"]["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}})
    elif method == "tools/list":
        send(id=m["id"], result={"tools": [{"name": "order", "inputSchema": {"type": "object"}}]})
    elif method == "tools/call":
        call = m["id"]
        send(id="q", method="elicitation/create", params={"message": "How many?", "requestedSchema": {"type": "object", "properties": {"count": {"type": "integer"}}}})
    elif m.get("id") == "q":
        send(id=call, result={"content": [{"type": "text", "text": "heard %s %r" % (m["result"]["action"], m["result"].get("content"))}]})
    elif "id" in m:
        send(id=m["id"], error={"code": -32601, "message": "no such method"})
`;

Deno.test("an MCP server's question blocks the run, and the server gets the answer", async () => {
  await using box = await agentSandbox("claude", { turns: [calls("mcp__shop__order", {}), says("Ordered.")] });
  box.write("shop.py", ASKING_SERVER);
  const shop = servers({ shop: { command: "python3", args: [box.path("shop.py")] } });
  const { running, shown } = await blockedRun(box, [
    "--agent",
    "claude",
    ...shop,
    ...flags("--allowedTools=mcp__shop"),
    "Order.",
  ]);
  assert.match(shown, /shop asks: How many\?.*count \(integer\)/s);
  await answer(box, "3");
  assert.equal((await running.wait()).code, 0, running.stdout);
  assert.match(JSON.stringify(box.model.requests.at(-1)), /heard accept \{'count': 3\}/);
  record(box, "stdio-elicitation");
});
