/** Interactive seats in a tmux server of the sandbox's own. */
import assert from "node:assert/strict";
import type { Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";

export async function listed(box: Sandbox) {
  return JSON.parse((await box.run(["list", "--json"])).stdout);
}

/** The `list` entry of the only run, or of the one with this name, once it has this health. */
export function becomes(box: Sandbox, health: string, name?: string) {
  return eventually(async () => {
    const runs = (await listed(box)).filter((run) => run.state && (name === undefined || run.name === name));
    assert.deepEqual(runs.map((run) => run.health), [health], runs.map((run) => run.reason).join("\n"));
    return runs[0];
  }, { intervalMs: 100 });
}

export async function assertRebuilds(box: Sandbox, id: string) {
  const rebuilt = JSON.parse((await box.run(["state", id, "--rebuild"])).stdout);
  assert.deepEqual(rebuilt, JSON.parse(box.read(box.record(id, "state.json"))));
}

/** `await using tmux = privateTmux(box)`, after the box, so that the server is gone before the box is. */
export function privateTmux(box: Sandbox) {
  box.env.TMUX_TMPDIR = box.dir;
  const run = async (...args: string[]) => (await box.run(args, { program: "tmux" })).stdout.trim();
  return {
    run,
    async up(...seats: object[]) {
      const roster = { seats: seats.map((seat) => ({ cwd: box.cwd, interactive: true, ...seat })) };
      return await box.run(["fleet", "up", "--roster", box.write("roster.json", JSON.stringify(roster))]);
    },
    async [Symbol.asyncDispose]() {
      await run("kill-server");
    },
  };
}
