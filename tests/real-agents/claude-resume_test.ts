// A headless seat of the real Claude Code that is killed in the middle of its task.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertRebuilds } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import { killTree } from "../support/processes.ts";
import { agentSandbox } from "./harness.ts";

Deno.test("a killed headless seat carries on in its conversation, and says so when that is gone", async () => {
  const turns = [
    { blocks: [{ text: "The first half is under way." }, { tool: "Bash", input: { command: "touch half" } }] },
    { blocks: [{ tool: "Bash", input: { command: "touch waiting; sleep 600" } }] },
    { blocks: [{ text: "Both halves are done." }] },
  ];
  await using box = await agentSandbox("claude", { turns });
  const seat = { name: "job", cwd: box.project, agent: "claude", task: "Do both halves.", resume: true };
  const roster = box.write(
    "roster.json",
    JSON.stringify({ seats: [{ ...seat, agent_args: ["--allowedTools=Bash"] }] }),
  );
  const fleet = async (...args: string[]) => (await box.run(["fleet", ...args, "--roster", roster])).stdout;
  const explained = async () => JSON.parse((await box.run(["explain", "job", "--json"])).stdout);

  await fleet("up");
  await eventually(() => existsSync(join(box.project, "waiting")), { timeoutMs: 60_000 });
  const first = box.state((await explained()).id);
  // It saves its conversation a moment behind its work.
  const saved = join(box.env.CLAUDE_CONFIG_DIR ?? join(box.home, ".claude"), "projects");
  const [project] = Deno.readDirSync(saved);
  await eventually(() => box.read(join(saved, project.name, `${first.session}.jsonl`)).includes("touch waiting"));
  killTree(JSON.parse(box.read(box.record(first.id, "heartbeat.json"))).pid);
  await eventually(async () => (await explained()).health === "crashed");

  assert.match(await fleet("up"), /resuming session/);
  assert.equal((await box.run(["wait", "job", "--timeout", "60s"])).code, 0);
  const { id } = await explained();
  assert.deepEqual(box.state(id).resume, { session: first.session, status: "resumed" });
  await assertRebuilds(box, id);
  assert.equal((await box.run(["read", "job"])).stdout.trim(), "Both halves are done.");
  const history = /Do both halves.*The first half is under way.*You were interrupted/;
  const asked = box.model.requests.map((each) => JSON.stringify(each)).findLast((each) => history.test(each));
  assert.equal(asked?.split("Do both halves.").length, 2, "the model has the history, and the task only once");
  assert.equal(await fleet("up"), "job: left alone: finished\n");

  Deno.removeSync(saved, { recursive: true });
  await fleet("restart", "job", "--resume");
  await box.run(["wait", "job", "--timeout", "60s"]);
  const { health, reason } = await explained();
  assert.match(`${health}: ${reason}`, /^failed: It could not resume session .*No conversation found/);
});
