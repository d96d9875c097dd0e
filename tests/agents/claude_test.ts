import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive } from "../support/processes.ts";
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
