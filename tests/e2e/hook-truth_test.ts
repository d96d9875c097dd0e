import assert from "node:assert/strict";
import { assertRebuilds, becomes, listed } from "../recorder/interactive/seats.ts";
import { standIn } from "../recorder/interactive/stand-in.ts";
import { sandbox } from "../support/cli.ts";

const healthNow = async (box) => (await listed(box))[0].health;
const bash = (id, command, more = {}) => ({ tool_name: "Bash", tool_input: { command }, tool_use_id: id, ...more });
const task = (id, type) => ({ id, type, status: "running" });

async function working(box) {
  const agent = standIn(box);
  await agent.fire("UserPromptSubmit", { prompt: "go", prompt_id: "p1" });
  return agent;
}

Deno.test("an agent is working until every background subagent has ended, but a leftover shell is idle", async () => {
  await using box = sandbox();
  const agent = await working(box);
  await agent.fire("Stop", { background_tasks: [task("a", "subagent"), task("b", "subagent"), task("c", "shell")] });
  assert.equal(await healthNow(box), "working");
  await agent.fire("SubagentStop", { agent_id: "a" });
  assert.equal(await healthNow(box), "working");
  await agent.fire("SubagentStop", { agent_id: "b" });
  assert.equal(await healthNow(box), "idle");
});

Deno.test("the status file keeps a stopped agent working while it is busy, and shows a dialog at rest", async () => {
  await using box = sandbox();
  const agent = await working(box);
  agent.status("busy");
  await agent.fire("Stop", { last_assistant_message: "Done." });
  assert.equal(await healthNow(box), "working");
  agent.status("idle");
  await becomes(box, "idle");
  agent.status("waiting", "dialog open");
  assert.match((await becomes(box, "blocked")).reason, /dialog open/);
  agent.status("idle");
  await assertRebuilds(box, (await becomes(box, "idle")).id);
});

Deno.test("a dialog that only a notification tells of blocks until its own call ends", async () => {
  await using box = sandbox();
  const agent = await working(box);
  for (const name of ["PreToolUse", "PermissionRequest", "PostToolUse"]) await agent.fire(name, bash("t1", "rm x"));
  await agent.fire("PreToolUse", bash("t2", "npm install"));
  await agent.fire("Notification", { notification_type: "permission_prompt", message: "It wants the network" });
  for (const name of ["PreToolUse", "PostToolUse"]) await agent.fire(name, bash("t3", "ls", { agent_id: "sub" }));
  assert.match((await listed(box))[0].reason, /^Waiting for permission: It wants the network/);
  await agent.fire("PostToolUse", bash("t2", "npm install"));
  assert.equal(await healthNow(box), "working");
});

Deno.test("text pasted at a permission prompt leaves the agent blocked", async () => {
  await using box = sandbox();
  const agent = await working(box);
  for (const name of ["PreToolUse", "PermissionRequest"]) await agent.fire(name, bash("t1", "rm x"));
  await agent.fire("UserPromptSubmit", { prompt: "Please stop, do not run that.", prompt_id: "p1" });
  assert.equal(await healthNow(box), "blocked");
});

Deno.test("an agent that has had no prompt has not finished a turn, and one suspended in a turn is stalled", async () => {
  await using box = sandbox();
  const agent = standIn(box);
  await agent.fire("SessionStart", { source: "startup" });
  assert.equal((await becomes(box, "idle")).reason, "It is ready for a prompt.");
  await agent.fire("UserPromptSubmit", { prompt: "go" });
  agent.process.kill("SIGSTOP");
  await becomes(box, "stalled");
  agent.process.kill("SIGCONT");
  await becomes(box, "working");
});

for (
  const [fault, fire] of [
    ["a file of the record is broken", async (box, agent, id) => {
      const events = box.record(id, "events.jsonl");
      Deno.renameSync(events, box.path("aside"));
      Deno.symlinkSync("/dev/full", events);
      await agent.fire("UserPromptSubmit", { prompt: "go" });
      Deno.renameSync(box.path("aside"), events);
    }],
    [
      "no byte can be written",
      (_, agent) =>
        agent.run(
          `trap '' XFSZ; ulimit -Sf 0; ${agent.firing(agent.payload("UserPromptSubmit"))}; ulimit -Sf unlimited`,
        ),
    ],
  ]
) {
  Deno.test(`a hook that fails because ${fault} leaves the run neither calm nor complete`, async () => {
    await using box = sandbox();
    const agent = standIn(box);
    await agent.fire("SessionStart", { source: "startup" });
    const { id } = await becomes(box, "idle");
    await fire(box, agent, id);
    assert.match(await healthNow(box), /^(stalled|unknown)$/);
    await agent.fire("Stop", { last_assistant_message: "Done." });
    assert.equal(await healthNow(box), "idle");
    await agent.fire("SessionEnd", { reason: "other" });
    const { state, reason } = await becomes(box, "done");
    assert.equal(state.outcome.capture, "failed");
    assert.match(reason, /lost|incomplete/);
    await assertRebuilds(box, id);
  });
}
