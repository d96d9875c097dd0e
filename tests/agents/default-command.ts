/** What must hold for the default command of each agent that talks to the OpenAI and Gemini mock. */
import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive } from "../support/processes.ts";
import { type AgentSandbox, agentSandbox } from "./harness.ts";
import type { AgentName } from "./pinned.ts";
import { agentNamed } from "../../src/agents/table.ts";

/** `allow` holds the agent's own flags that let it edit and run commands. */
export function testDefaultCommand(name: AgentName, allow: string[], prepare = (_box: AgentSandbox) => {}) {
  const run = ["run", "--agent", name, "--id", "r", ...allow.flatMap((flag) => ["--agent-arg", flag])];
  const sandbox = async (scenario: string | object) => {
    const box = await agentSandbox(name, typeof scenario === "string" ? `${name}/${scenario}` : scenario);
    prepare(box);
    return box;
  };

  Deno.test(`${name} plans, edits the project and leaves a session that can be resumed`, async () => {
    await using box = await sandbox("plan");
    const { code, stdout, stderr } = await box.run([...run, "--check", "Add sub to calc.py and check it."]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(box.read("calc/calc.py"), /def sub\(a, b\)/);
    const { outcome, todo_counts, counts, session } = box.state("r");
    assert.equal(outcome.kind, "success");
    assert.deepEqual([todo_counts.total, todo_counts.done, counts.tools, counts.errors], [3, 3, 3, 0]);
    assert.match(box.read(box.record("r", "answer.txt")), /^## Done\n\nAdded `sub`/);
    assert.doesNotMatch(box.read(box.record("r", "display.txt")), /unhandled/);

    const request = { task: "What did you add?", model: null, resume: session, extraArgs: allow, recordDir: "" };
    const { command } = agentNamed(name)!.launch!(request);
    const resumed = box.spawn(["run", "--agent", name, "--id", "again", "--", ...command]);
    await eventually(() => assert.ok(JSON.stringify(box.model.requests).includes(request.task), resumed.stdout));
    await resumed.wait();
    assert.equal(box.state("again").session, session);
  });

  Deno.test(`a fatal API error fails a ${name} run and names the cause`, async () => {
    await using box = await sandbox("fatal-midrun");
    await box.run([...run, "Read calc.py and describe it."]);
    assert.equal(box.state("r").outcome.kind, "failed");
    assert.match(box.read(box.record("r", "display.txt")), /^\[error\] result \w+: [^{]*The request was rejected\.$/m);
  });

  Deno.test(`Ctrl-C during a slow tool cancels ${name} and leaves no process behind`, async () => {
    await using box = await sandbox("slow-tool");
    const running = box.spawn([...run, "Run the slow job."]);
    const tree = await eventually(() => {
      const rows = descendants(running.pid);
      return rows.some((row) => /^\S*sleep 8/.test(row.command)) && rows;
    });
    running.kill("SIGINT");
    await running.wait();
    assert.deepEqual(tree.filter((row) => isAlive(row.pid)), []);
    assert.equal(box.state("r").outcome.kind, "cancelled");
  });

  for (
    const [kind, task] of [
      ["that starts with a dash", "--version is broken, fix it"],
      ["too long for an argument", `${"Mind every word. ".repeat(8000)}The end.`],
    ] as const
  ) {
    Deno.test(`a task ${kind} reaches ${name}'s model`, async () => {
      await using box = await sandbox("hello");
      const { code, stdout, stderr } = await box.run([...run, "--check", "--task-file", "-"], { stdin: task });
      assert.equal(code, 0, (stdout + stderr).slice(-2000));
      assert.ok(JSON.stringify(box.model.requests).includes(task));
      assert.equal(box.read(box.record("r", "answer.txt")).trim(), "Hello.");
    });
  }
}
