import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { agentSandbox } from "./harness.ts";
import { checkedRun } from "./truth.ts";

Deno.test("truth: an empty reply from Codex's model is unconfirmed", async () => {
  await using box = await agentSandbox("codex", { turns: [{ text: "", repeat: true }] });
  const { code, display } = await checkedRun(box, "codex");
  assert.equal(code, 1);
  assert.match(display, /nothing said or done/);
});

Deno.test("truth: a run detached inside Codex's sandbox dies with it, and is crashed", async () => {
  const cmd = `AGENT_STREAM_HOME=$PWD/.runs ${executable()} run --detach --id inner --format text -- sleep 60`;
  const call = { name: "exec_command", args: { cmd, yield_time_ms: 60_000 } };
  await using box = await agentSandbox("codex", { turns: [{ tools: [call] }, { text: "Started." }] });
  const { code, display } = await checkedRun(box, "codex", ["--sandbox", "workspace-write"]);
  assert.deepEqual([code, box.state("r").counts.tool_errors], [0, 0], display);
  const inner = (...args: string[]) => box.run(args, { env: { AGENT_STREAM_HOME: `${box.project}/.runs` } });
  const healths = async () => JSON.parse((await inner("list", "--json")).stdout).map(({ health }) => health);
  assert.deepEqual(await healths(), ["crashed"]);
  assert.equal((await inner("wait", "inner")).code, 1);
  await inner("prune", "--keep", "0");
  assert.deepEqual(await healths(), []);
});
