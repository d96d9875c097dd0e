/** What must hold for every agent that can put its requests to a person. */
import assert from "node:assert/strict";
import { descendants, isAlive } from "../support/processes.ts";
import { type AgentSandbox, agentSandbox } from "./harness.ts";
import type { AgentName } from "./pinned.ts";

export const ASK = ["run", "--id", "r", "--check", "--permission", "ask"];

interface Asking {
  /** The rest of the command line, after `ASK`. */
  args: string[];
  /** Asks once, to run `touch notes.txt`, and then says "That is all." */
  scenario: string | object;
  /** ACP has no place for the words of a denial. */
  hearsWhy: boolean;
}

/** Starts a run and returns once `wait` says that it needs a person. */
export async function blockedRun(box: AgentSandbox, args: string[]) {
  const running = box.spawn([...ASK, ...args]);
  await box.recorded("r");
  const { code, stdout: shown, stderr } = await box.run(["wait", "r", "--timeout", "80s"]);
  assert.equal(code, 3, shown + stderr + running.stdout);
  assert.match(shown, /^r blocked: /);
  return { running, shown };
}

export async function answer(box: AgentSandbox, ...words: string[]): Promise<void> {
  const { code, stderr } = await box.run(["answer", "r", ...words]);
  assert.equal(code, 0, stderr);
}

export function testAsking(name: AgentName, label: string, { args, scenario, hearsWhy }: Asking): void {
  Deno.test(`${label}: ask blocks the run until a person allows the command`, async () => {
    await using box = await agentSandbox(name, scenario);
    const { running, shown } = await blockedRun(box, args);
    assert.match(shown, /touch notes\.txt/);
    assert.equal(await box.changes(), "");
    await answer(box, "allow");
    assert.equal((await running.wait()).code, 0, running.stdout);
    assert.equal(await box.changes(), "?? notes.txt\n");
    assert.equal((await box.run(["read", "r"])).stdout.trim(), "That is all.");
    assert.deepEqual(JSON.parse((await box.run(["state", "r", "--rebuild"])).stdout), box.state("r"));
  });

  Deno.test(`${label}: ask blocks the run, and a command that a person denies is not run`, async () => {
    await using box = await agentSandbox(name, scenario);
    const { running } = await blockedRun(box, args);
    await answer(box, "deny", "--message", "Keep notes in the wiki.");
    await running.wait();
    assert.equal(await box.changes(), "");
    assert.equal(box.state("r").status, "ended");
    assert.equal(JSON.stringify(box.model.requests).includes("Keep notes in the wiki."), hearsWhy);
    assert.equal(/cannot tell the agent why/.test(box.read(box.record("r", "display.txt"))), !hearsWhy);
  });

  Deno.test(`${label}: stop cancels a blocked run and leaves no process behind`, async () => {
    await using box = await agentSandbox(name, scenario);
    const { running } = await blockedRun(box, args);
    const tree = descendants(running.pid);
    assert.notDeepEqual(tree, []);
    const { code, stderr } = await box.run(["stop", "r"]);
    assert.equal(code, 0, stderr);
    await running.wait();
    assert.deepEqual(tree.filter((row) => isAlive(row.pid)), []);
    assert.deepEqual([box.state("r").outcome.kind, box.state("r").requests], ["cancelled", []]);
    assert.equal(await box.changes(), "");
  });
}
