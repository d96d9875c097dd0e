/** What every real ACP agent must do, in both protocols. */
import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { descendants, isAlive } from "../support/processes.ts";
import { testAsking } from "./asking.ts";
import { testContinuing } from "./continuing.ts";
import { type AgentSandbox, agentSandbox } from "./harness.ts";
import { type AgentName, PINNED } from "./pinned.ts";

export interface AcpScenarios {
  /** Changes the project, after asking if the mode makes it ask. */
  edit: string;
  /** Asks once, to run `touch notes.txt`. */
  ask: string | object;
  fatal: string;
  slow: string | object;
  slowCommand: RegExp;
  /** The model answers every request with nothing. */
  empty: object;
  /** Runs a command to its end, then says so. */
  silent(command: string): object;
  /** Another model that the agent offers, and what the API then sees. */
  model: [flag: string, requested: RegExp];
  /** Makes the agent start in a mode that never asks. */
  neverAsk(box: AgentSandbox): void;
}

const SLEEP = `python3 -c "import time; time.sleep(20)"`;

export function testAcpAdapter(name: AgentName, scenarios: AcpScenarios): void {
  for (const version of ["2", "1"]) {
    const label = `${name}, protocol ${version}`;
    const run = (...flags: string[]) => [
      ...["run", "--agent", "acp", "--id", "r", "--check", "--protocol-version", version, ...flags],
      ...["Do the work.", "--", PINNED[name].program],
    ];

    const start = (task: string) => ["--agent", "acp", "--protocol-version", version, task, "--", PINNED[name].program];
    testAsking(name, label, { args: start("Do the work."), scenario: scenarios.ask, hearsWhy: false });
    testContinuing(name, label, start);

    Deno.test(`${label}: works on the project with the chosen model`, async () => {
      await using box = await agentSandbox(name, scenarios.edit);
      const { code, stdout, stderr } = await box.run(run("--permission", "allow", "--model", scenarios.model[0]));
      assert.equal(code, 0, stdout + stderr);
      assert.equal(box.state("r").outcome.kind, "success");
      assert.notEqual(await box.changes(), "");
      assert.match(box.read(box.record("r", "answer.txt")), /That is all/);
      assert.match(box.read(box.record("r", "events.jsonl")), new RegExp(`"protocolVersion":${version}`));
      assert.match(JSON.stringify(box.model.requests), scenarios.model[1]);
      assert.doesNotMatch(box.read(box.record("r", "display.txt")), /unhandled/);
    });

    Deno.test(`${label}: a fatal API error fails the run`, async () => {
      await using box = await agentSandbox(name, scenarios.fatal);
      const { code, stdout } = await box.run(run());
      assert.notEqual(code, 0);
      assert.equal(box.state("r").outcome.kind, "error", stdout);
      assert.notEqual(box.model.requests.length, 0);
    });

    Deno.test(`${label}: an empty reply from the model is not done`, async () => {
      await using box = await agentSandbox(name, scenarios.empty);
      const { code, stdout } = await box.run(run());
      assert.equal(code, 1, stdout);
      assert.match(box.state("r").outcome.unconfirmed, /nothing said or done/, stdout);
    });

    Deno.test(`${label}: a long silent tool is stalled, and its turn is still done`, async () => {
      await using box = await agentSandbox(name, scenarios.silent(SLEEP));
      const running = box.spawn(run("--permission", "allow", "--stall-after", "4s"));
      await eventually(() => descendants(running.pid).some(({ command }) => /^\S*python3 .*sleep/.test(command)), {
        timeoutMs: 90_000,
      });
      const health = async () => JSON.parse((await box.run(["list", "--json"])).stdout)[0].health;
      await eventually(async () => await health() === "stalled", { timeoutMs: 15_000 });
      const { code, stdout } = await running.wait();
      assert.equal(code, 0, stdout);
      assert.equal(await health(), "done");
      assert.equal(box.state("r").counts.tool_errors, 0, stdout);
    });

    Deno.test(`${label}: Ctrl-C during a slow tool cancels the turn and leaves no process behind`, async () => {
      await using box = await agentSandbox(name, scenarios.slow);
      const running = box.spawn(run("--permission", "allow"));
      const tree = await eventually(() => {
        const rows = descendants(running.pid);
        return rows.some((row) => scenarios.slowCommand.test(row.command)) && rows;
      }, { timeoutMs: 90_000 });
      running.kill("SIGINT");
      await running.wait();
      assert.deepEqual(tree.filter((row) => isAlive(row.pid)), []);
      assert.equal(box.state("r").outcome.kind, "cancelled");
      assert.match(box.read(box.record("r", "events.jsonl")), /"stopReason":"cancelled"/);
    });

    Deno.test(`${label}: deny leaves the project untouched, although the agent starts out never asking`, async () => {
      await using box = await agentSandbox(name, scenarios.edit);
      scenarios.neverAsk(box);
      const { stdout } = await box.run(run("--permission", "deny"));
      assert.match(box.read(box.record("r", "display.txt")), /mode switched from/, stdout);
      assert.match(box.read(box.record("r", "events.jsonl")), /session\/request_permission/);
      assert.equal(await box.changes(), "");
    });
  }
}
