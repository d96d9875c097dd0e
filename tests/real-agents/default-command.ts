/** What must hold for the default command of each agent. */
import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive } from "../support/processes.ts";
import { testContinuing } from "./continuing.ts";
import { type AgentSandbox, agentSandbox } from "./harness.ts";
import { type AgentName, PINNED } from "./pinned.ts";

interface Quirks {
  /** The agent's own flags that let it edit and run commands. */
  allow?: string[];
  prepare?: (box: AgentSandbox) => void;
  planLength?: number;
  /** More tasks that this agent would misread as an argument, by what is awkward about them. */
  awkwardTasks?: Record<string, string>;
}

/** Scenarios that the Anthropic mock shares between agents. */
const COMMON: Record<string, string> = { "hello": "common/hello", "fatal-midrun": "common/error-400" };

export function testDefaultCommand(name: AgentName, { allow = [], prepare, planLength = 3, awkwardTasks }: Quirks) {
  const agent = ["--agent", name, ...allow.flatMap((flag) => ["--agent-arg", flag])];
  const run = ["run", "--id", "r", ...agent];
  const isAnthropic = PINNED[name].api === "anthropic";
  const sandbox = async (scenario: string) => {
    const box = await agentSandbox(name, (isAnthropic && COMMON[scenario]) || `${name}/${scenario}`);
    prepare?.(box);
    return box;
  };

  Deno.test(`${name} plans and edits the project`, async () => {
    await using box = await sandbox("plan");
    const { code, stdout, stderr } = await box.run([...run, "--check", "Add sub to calc.py and check it."]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(box.read("calc/calc.py"), /def sub\(a, b\)/);
    const { outcome, todo_counts, counts } = box.state("r");
    assert.equal(outcome.kind, "success");
    assert.deepEqual([todo_counts.total, todo_counts.done, counts.tools, counts.errors], [
      planLength,
      planLength,
      isAnthropic ? 4 : 3,
      0,
    ]);
    assert.match(box.read(box.record("r", "answer.txt")), /^## Done\n\nAdded `sub`/);
    assert.doesNotMatch(box.read(box.record("r", "display.txt")), /unhandled/);
  });

  testContinuing(name, name, (task) => [...agent, task]);

  Deno.test(`a fatal API error fails a ${name} run and names the cause`, async () => {
    await using box = await sandbox("fatal-midrun");
    await box.run([...run, "Read calc.py and describe it."]);
    assert.equal(box.state("r").outcome.kind, name === "pi" ? "error" : "failed");
    const cause = isAnthropic ? "credit balance is too low" : "The request was rejected";
    assert.match(
      box.read(box.record("r", "display.txt")),
      new RegExp(`^\\[error\\] result \\w+: [^{]*${cause}[^{]*$`, "m"),
    );
  });

  Deno.test(`Ctrl-C during a slow tool cancels ${name} and leaves no process behind`, async () => {
    await using box = await sandbox("slow-tool");
    const running = box.spawn([...run, "Run the slow job."]);
    const tree = await eventually(() => {
      const rows = descendants(running.pid);
      return rows.some((row) => /^\S*(sleep \d|python3 .*time\.sleep)/.test(row.command)) && rows;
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
      ...Object.entries(awkwardTasks ?? {}),
    ] as const
  ) {
    Deno.test(`a task ${kind} reaches ${name}'s model`, async () => {
      await using box = await sandbox("hello");
      const { code, stdout, stderr } = await box.run([...run, "--check", "--task-file", "-"], { stdin: task });
      assert.equal(code, 0, (stdout + stderr).slice(-2000));
      assert.ok(JSON.stringify(box.model.requests).includes(JSON.stringify(task).slice(1, -1)));
      assert.equal(box.read(box.record("r", "answer.txt")).trim(), "Hello.");
    });
  }
}
