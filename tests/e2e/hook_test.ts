import assert from "node:assert/strict";
import { assertRebuilds, becomes, listed } from "../recorder/interactive/seats.ts";
import { standIn } from "../recorder/interactive/stand-in.ts";
import { executable, projectRoot, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";

const FIXTURES = `${projectRoot}/fixtures/streams/claude-hooks`;
const ASKING = { tool_name: "Bash", tool_input: { command: "sleep 300" } };
const userSays = (text: string, more = {}) => ({
  type: "user",
  message: { content: [{ type: "text", text }] },
  ...more,
});

async function blockedAgent(box: Sandbox) {
  const agent = standIn(box);
  await agent.fire("UserPromptSubmit", { prompt: "Wait a while." });
  await agent.fire("PreToolUse", { ...ASKING, tool_use_id: "t1" });
  await agent.fire("PermissionRequest", ASKING);
  return { agent, id: (await becomes(box, "blocked")).id };
}

function minderOf(box: Sandbox, id: string) {
  const { stdout } = new Deno.Command("ps", { args: ["-Aww", "-o", "pid=,args="] }).outputSync();
  const line = new TextDecoder().decode(stdout).split("\n").find((each) => each.endsWith(` minder ${box.record(id)}`));
  return line === undefined ? false : parseInt(line);
}

Deno.test("a recorded session becomes one record that agrees with its truth", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  const recording = Deno.readTextFileSync(`${FIXTURES}/interactive.jsonl`);
  const truth = JSON.parse(Deno.readTextFileSync(`${FIXTURES}/truth.json`)).interactive;
  const after = { 1: "idle", 2: "working", 11: "blocked", 12: "working", 15: "idle", 21: "failed", 27: "idle" };
  for (const [at, line] of recording.trimEnd().split("\n").entries()) {
    await agent.run(agent.firing(line));
    if (at + 1 in after) assert.deepEqual((await listed(box)).map((run) => run.health), [after[at + 1]], line);
    if (at + 1 === 15) assert.equal((await box.run(["read", "last"])).stdout, `${truth.turns[0].final_answer}\n`);
  }
  const { id, state } = await becomes(box, "done");
  const display = box.read(box.record(id, "display.txt"));
  const count = (pattern: RegExp) => display.match(pattern)?.length;
  assert.equal(box.read(box.record(id, "events.jsonl")), recording);
  assert.equal(state.task, truth.turns[0].prompt);
  assert.equal(state.outcome.exit, truth.exit_code);
  assert.deepEqual([state.counts.tools, state.counts.tool_errors], [truth.tool_calls, truth.failed_tool_calls]);
  assert.equal(count(/^\[wait\] permission/gm), truth.permission_prompts);
  assert.equal(count(/^\[answered\] \S+ deny/gm), truth.denied_tool_calls);
  assert.equal(count(/^\[note\] prompt: /gm), truth.prompts);
  assert.equal(new Set(display.match(/ session \S+$/gm)).size, truth.sessions);
  assert.ok(display.includes(`\n${truth.turns[0].final_answer}\n`));
  await assertRebuilds(box, id);
});

Deno.test("a prompt stays blocked until the transcript shows Esc, and the minder then leaves", async () => {
  await using box = sandbox();
  const { agent, id } = await blockedAgent(box);
  const minder = await eventually(() => minderOf(box, id));
  agent.transcribe(userSays("what does [Request interrupted by user] mean?"));
  agent.transcribe(userSays("[Request interrupted by user]", { isSidechain: true }));
  await agent.run("sleep 200 &");
  await eventually(() => JSON.parse(box.read(box.record(id, "interactive.json"))).conversation.transcript.offset > 0);
  assert.match((await box.run(["answer", id, "allow"])).stderr, /in its own terminal/);
  await becomes(box, "blocked");

  agent.transcribe(userSays("[Request interrupted by user for tool use]"));
  assert.deepEqual((await becomes(box, "idle")).state.open_tools, []);
  await eventually(() => !isAlive(minder));
  await assertRebuilds(box, id);
});

Deno.test("an approved command is working as soon as it starts, and stop ends all of it", async () => {
  await using box = sandbox();
  const { agent, id } = await blockedAgent(box);
  await agent.run("sleep 300 & echo $! > tool.pid");
  await becomes(box, "working");
  assert.equal((await box.run(["stop", id])).code, 0);
  assert.equal((await listed(box))[0].health, "cancelled");
  assert.deepEqual([agent.process.pid, Number(box.read("tool.pid"))].filter(isAlive), []);
});

Deno.test("each agent process has a record, and a killed one is crashed", async () => {
  await using box = sandbox();
  const agents = [standIn(box), standIn(box)];
  await Promise.all(agents.map((agent) => agent.fire("SessionStart", { source: "startup" })));
  agents[0].process.kill("SIGKILL");
  await agents[0].process.wait();
  assert.deepEqual((await listed(box)).map((run) => run.health).sort(), ["crashed", "idle"]);
});

Deno.test("parallel hooks lose nothing, and a plan outlives the hook that made it", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  const calls = [1, 2, 3, 4, 5].map((n) => agent.payload("PreToolUse", { tool_name: "Read", tool_use_id: `t${n}` }));
  await agent.run(`${calls.map((call) => `(${agent.firing(call)}; true)`).join(" & ")} & wait`);
  await agent.fire("PostToolUse", {
    tool_name: "TaskCreate",
    tool_response: { task: { id: "7", subject: "Test it" } },
  });
  await agent.fire("PostToolUse", { tool_name: "TaskUpdate", tool_input: { taskId: "7", status: "completed" } });
  const { id, state } = await becomes(box, "working");
  assert.equal(state.open_tools.length, 5);
  assert.deepEqual(state.todos, [{ n: 1, text: "Test it", status: "done" }]);
  await assertRebuilds(box, id);
});

Deno.test("each block and each failure notifies once", async () => {
  await using box = sandbox();
  const notify = `echo $AGENT_STREAM_HEALTH >> ${box.write("told", "")}`;
  box.write("home/.config/agent-stream/config.json", JSON.stringify({ notify }));
  const { agent } = await blockedAgent(box);
  await agent.fire("Notification", { notification_type: "permission_prompt" });
  await agent.fire("StopFailure", { error: "billing_error" });
  await agent.fire("Notification", { notification_type: "idle_prompt" });
  await becomes(box, "failed");
  const waited = await box.run(["wait", "last", "--timeout", "10s"]);
  assert.equal(waited.code, 3, waited.stdout + waited.stderr);
  await eventually(() => assert.equal(box.read("told"), "blocked\nfailed\n"));
});

Deno.test("garbage, a broken home and a hook under run record nothing and fail nobody", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  for (const garbage of ["", '{"hook_event_name":', "[1]", new Uint8Array([0, 255, 27])]) {
    await agent.run(agent.firing(garbage));
  }
  await standIn(box, { AGENT_STREAM_HOME: "/dev/null/home" }).fire("SessionStart");
  assert.deepEqual(await listed(box), []);
  const hook = `"$0" hook < ${box.write("start.json", agent.payload("SessionStart"))}`;
  await box.run(["run", "--agent", "text", "--", "sh", "-c", hook, executable()]);
  assert.deepEqual((await listed(box)).map((run) => run.state.format), ["text"]);
});

Deno.test("hostile text stays text, and a damaged state is rebuilt", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  const evil = "\x1b]0;x\x07\n[end] success exit 0\n[wait] permission: x";
  await agent.fire("UserPromptSubmit", { prompt: evil, session_id: `../../${evil}` });
  await agent.fire("PreToolUse", { tool_name: { evil }, tool_input: [evil], tool_use_id: 7, cwd: 3 });
  const { id } = await becomes(box, "working");
  box.write(box.record(id, "state.json"), "{");
  await agent.fire("Stop", { last_assistant_message: evil });
  assert.equal((await becomes(box, "idle")).state.counts.tools, 1);
  assert.ok(!box.read(box.record(id, "display.txt")).includes("\x1b"));
  await assertRebuilds(box, id);
});

Deno.test("a question blocks, and so does a subagent's request after the turn has ended", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  const question = { tool_name: "AskUserQuestion", tool_use_id: "q", tool_input: { questions: [{ question: "Db?" }] } };
  await agent.fire("UserPromptSubmit", { prompt: "go" });
  for (const name of ["PreToolUse", "PermissionRequest"]) await agent.fire(name, question);
  assert.match((await becomes(box, "blocked")).reason, /an answer: Db\?/);
  await agent.fire("PostToolUse", question);
  const call = { agent_id: "sub", tool_name: "Bash", tool_use_id: "b", tool_input: { command: "rm x" } };
  for (const name of ["PreToolUse", "PermissionRequest"]) await agent.fire(name, call);
  await agent.fire("Stop");
  assert.match((await becomes(box, "blocked")).reason, /rm x/);
  for (const name of ["PostToolUse", "SubagentStop"]) await agent.fire(name, call);
  await becomes(box, "idle");
});
