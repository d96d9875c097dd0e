import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive } from "../support/processes.ts";
import { answer, ASK, blockedRun, testAsking } from "./asking.ts";
import { testContinuing } from "./continuing.ts";
import { agentSandbox } from "./harness.ts";

const RUN = ["run", "--agent", "claude", "--id", "r"];
const TASK = "Add a sub function to calc.py and check it.";

Deno.test("Claude Code's default command plans, edits the project and leaves a complete record", async () => {
  await using box = await agentSandbox("claude", "claude/plan");
  const { code, stdout, stderr } = await box.run([...RUN, "--check", TASK]);
  assert.equal(code, 0, stdout + stderr);
  assert.match(box.read("calc/calc.py"), /def sub\(a, b\)/);
  for (const shown of ["Add sub to calc.py", "python3", "Now adding the function."]) {
    assert.ok(stdout.includes(shown), `${shown} is missing from:\n${stdout}`);
  }

  const state = box.state("r");
  assert.equal(state.status, "ended");
  assert.equal(state.outcome.kind, "success");
  assert.deepEqual([state.todo_counts.total, state.todo_counts.done, state.counts.tool_errors], [3, 3, 0]);
  assert.deepEqual(state.project, { name: "calc", dir: box.project, branch: "main" });
  assert.equal(state.session, JSON.parse(box.read(box.record("r", "events.jsonl")).split("\n")[0]!).session_id);
  assert.match(box.read(box.record("r", "answer.txt")), /^## Done\n\nAdded `sub` to \*\*calc\.py\*\*/);
  for (const marker of ["events", "errtee", "render", "display-write", "state", "terminal", "exit", "capture"]) {
    assert.equal(box.read(box.record("r", marker)), "0\n", marker);
  }
  assert.deepEqual(JSON.parse((await box.run(["state", "r", "--rebuild"])).stdout), state);
});

Deno.test("a fatal API error fails the run, although Claude Code calls its result a success", async () => {
  await using box = await agentSandbox("claude", "common/error-400");
  const { code, stdout } = await box.run([...RUN, TASK]);
  assert.equal(code, 1);
  assert.match(box.read(box.record("r", "events.jsonl")), /"subtype":"success"/);
  assert.equal(box.state("r").outcome.kind, "failed");
  assert.match(stdout, /credit balance is too low/i);
});

Deno.test("Ctrl-C during a slow tool cancels the run and leaves no process behind", async () => {
  await using box = await agentSandbox("claude", "claude/slow-tool");
  const run = box.spawn([...RUN, TASK]);
  const tree = await eventually(() => {
    const rows = descendants(run.pid);
    return rows.some((row) => /^\S*python3 .*time\.sleep/.test(row.command)) && rows;
  });
  run.kill("SIGINT");
  await run.wait();
  assert.deepEqual(tree.filter((row) => isAlive(row.pid)), []);
  assert.equal(box.state("r").outcome.kind, "cancelled");
});

for (
  const [kind, task] of [
    ["that starts with a dash", "--version is broken, fix it"],
    ["too long for an argument", `${"Mind every word. ".repeat(9000)}The end.`],
  ] as const
) {
  Deno.test(`a task ${kind} reaches the model`, async () => {
    await using box = await agentSandbox("claude", "common/hello");
    const { code, stdout, stderr } = await box.run([...RUN, "--check", "--task-file", "-"], { stdin: task });
    assert.equal(code, 0, stdout + stderr);
    assert.ok(JSON.stringify(box.model.requests).includes(task));
    assert.equal(box.read(box.record("r", "answer.txt")).trim(), "Hello.");
  });
}

Deno.test("with partial messages, text is shown while it is still arriving, and only once", async () => {
  const text = `First words here. ${"And then a few more. ".repeat(12)}Last words.`;
  await using box = await agentSandbox("claude", { turns: [{ blocks: [{ text }], chunkDelayMs: 300 }] });
  const command = ["claude", "-p", TASK, "--output-format", "stream-json", "--verbose", "--include-partial-messages"];
  const run = box.spawn([...RUN, "--check", "--", ...command]);
  await eventually(() => assert.match(run.stdout, /First words/));
  assert.doesNotMatch(box.read(box.record("r", "events.jsonl")), /"type":"assistant"/);
  assert.equal((await run.wait()).code, 0);
  const prose = box.read(box.record("r", "display.txt")).split("\n").filter((line) => !line.startsWith("["));
  assert.deepEqual(prose.filter(Boolean), [text]);
  assert.equal(box.read(box.record("r", "answer.txt")).trim(), text);
});

Deno.test("a run whose model never answers is stalled", async () => {
  await using box = await agentSandbox("claude", { turns: [{ blocks: [{ text: "Too late." }], delayMs: 3_600_000 }] });
  const run = box.spawn(["run", "--agent", "claude", "--id", "r", "--stall-after", "10s", "Say hello."]);
  await eventually(() => box.model.requests.length > 0);
  await eventually(async () => {
    const { health, reason } = JSON.parse((await box.run(["explain", "r", "--json"])).stdout);
    assert.match(`${health}: ${reason}`, /^stalled: No output and no process activity/);
  }, { timeoutMs: 90_000, intervalMs: 1000 });
  run.kill("SIGINT");
  await run.wait();
  assert.equal(box.state("r").outcome.kind, "cancelled");
});

const CLAUDE = ["--agent", "claude", TASK];

testAsking("claude", "claude", { args: CLAUDE, scenario: "claude/permission", hearsWhy: true });
testContinuing("claude", "claude", (task) => ["--agent", "claude", task]);
testContinuing("claude", "claude, two-way", (task) => ["--agent", "claude", "--permission", "ask", task]);

Deno.test("claude, two-way: a question is shown with its options and answered with text", async () => {
  await using box = await agentSandbox("claude", "claude/ask-user");
  const { running, shown } = await blockedRun(box, CLAUDE);
  assert.match(shown, /Which operation should I add\?.*Subtraction.*Multiplication/s);
  await answer(box, "Neither, add modulo");
  assert.equal((await running.wait()).code, 0, running.stdout);
  assert.match(JSON.stringify(box.model.requests.at(-1)), /Neither, add modulo/);
});

for (const defaultMode of ["acceptEdits", "bypassPermissions", "auto"]) {
  Deno.test(`claude, two-way: deny denies, although the user's settings start in ${defaultMode}`, async () => {
    await using box = await agentSandbox("claude", "claude/permission");
    box.write(`${box.home}/.claude/settings.json`, JSON.stringify({ permissions: { defaultMode } }));
    const { code, stdout, stderr } = await box.run([...RUN, "--check", "--permission", "deny", TASK]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(box.read(box.record("r", "events.jsonl")), /"permissionMode":"default".*"can_use_tool"/s);
    assert.match(JSON.stringify(box.model.requests.at(-1)), /This run is not allowed to do that/);
    assert.equal(await box.changes(), "");
  });
}

Deno.test("claude, two-way: a run outlasts its background task, may ask again, and then ends by itself", async () => {
  const build = { command: "python3 build.py", run_in_background: true };
  await using box = await agentSandbox("claude", {
    turns: [
      { blocks: [{ tool: "Bash", input: build }] },
      { blocks: [{ text: "The build is running." }] },
      { blocks: [{ tool: "Bash", input: { command: "touch notes.txt" } }] },
      { blocks: [{ text: "The build finished." }] },
    ],
  });
  box.write("calc/build.py", "import os, time\nwhile not os.path.exists('../go'): time.sleep(0.05)\n");
  const running = box.spawn([...ASK, ...CLAUDE]);
  await eventually(() => assert.match(box.read(box.record("r", "events.jsonl")), /"type":"result"/));
  assert.equal((await box.run(["wait", "r", "--timeout", "2s"])).code, 124, running.stdout);
  box.write("go", "");
  assert.equal((await box.run(["wait", "r", "--timeout", "60s"])).code, 3, running.stdout);
  await answer(box, "allow");
  assert.equal((await running.wait()).code, 0, running.stdout);
  assert.match(await box.changes(), /notes\.txt/);
  assert.equal((await box.run(["read", "r"])).stdout.trim(), "The build finished.");
  assert.equal(box.state("r").outcome.exit, 0);
});

Deno.test("claude as a boss loads the skill, starts a helper that outlives the command, and reads its answer", async () => {
  const bash = (command: string) => ({ blocks: [{ tool: "Bash", input: { command } }] });
  await using box = await agentSandbox("claude", {
    turns: [
      { blocks: [{ tool: "Skill", input: { skill: "agent-stream" } }] },
      bash('agent-stream run --detach --name notes --worktree --agent claude --permission ask "Take some notes."'),
      bash("agent-stream wait notes --until done --timeout 90s"),
      bash("agent-stream read notes"),
      { blocks: [{ text: "The crew is done." }] },
    ],
    side: [{ first: "Take some notes.", turns: [bash("touch notes.txt"), { blocks: [{ text: "Notes taken." }] }] }],
  });
  box.script("agent-stream", `exec '${executable()}' "$@"`);
  box.write(`${box.home}/.claude/skills/agent-stream/SKILL.md`, (await box.run(["skill"])).stdout);
  const boss = box.spawn([
    ...RUN,
    "--check",
    "--agent-arg",
    "--allowedTools=Skill,Bash(agent-stream *)",
    "Run a crew.",
  ]);
  try {
    await eventually(async () => assert.equal((await box.run(["answer", "notes", "allow"])).code, 0, boss.stdout));
    assert.equal((await boss.wait()).code, 0, boss.stdout);
    assert.match(JSON.stringify(box.model.requests.at(-1)), /You are the boss\..*Notes taken\./);
    const { parent, worktree } = JSON.parse((await box.run(["state", "notes"])).stdout);
    assert.equal(parent, box.record("r"));
    assert.match(worktree.changes, /notes\.txt/);
    assert.equal(await box.changes(), "");
  } finally {
    await box.run(["stop", "notes"]);
  }
});
