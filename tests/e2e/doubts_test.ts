import assert from "node:assert/strict";
import { assertRebuilds, listed } from "../recorder/interactive/seats.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { assertOneLineError, RESULT, shell, stateOf } from "./workers.ts";

const LIAR = `cat '${projectRoot}/fixtures/streams/codex/failing.jsonl'`;
const sh = async (box, script) => (await box.run(["-c", script], { program: "sh", cwd: "repo" })).stdout;

async function makeRepository(box) {
  box.write("repo/a.txt", "a");
  await sh(box, "git init -q; git add -A; git -c user.name=a -c user.email=a@b commit -qm a");
}

Deno.test("a doubt takes the place of the claim on the card, in list, wait and the notification", async () => {
  await using box = sandbox();
  const run = await box.run(shell("codex", LIAR, "--notify", 'echo "$AGENT_STREAM_MESSAGE" > told'));
  assert.equal(run.code, 0);
  assert.match(run.stdout, /! done, doubted[^]*doubt +its last command failed: `python/);
  assert.match((await box.run(["list"])).stdout, /! doubted .*its last command/);
  assert.match((await box.run(["wait", "r"])).stdout, /^r done: Its success is doubted: its last command failed/);
  await eventually(() => /is done: Its success is doubted/.test(box.read("told")));
  const [{ health, assurance, state }] = await listed(box);
  assert.deepEqual([health, assurance, state.doubts], ["done", "doubted", ["last-command-failed"]]);
});

Deno.test("--fail-on fails a run for the doubts that it names, detached or not", async () => {
  await using box = sandbox();
  await makeRepository(box);
  const options = ["--cwd", "repo", "--worktree", "--fail-on", "denied, no-changes"];
  assert.equal((await box.run(shell("claude", RESULT, ...options))).code, 1);
  const [{ health, reason }] = await listed(box);
  assert.deepEqual([health, reason], ["failed", "Failed by --fail-on no-changes: it changed nothing."]);
  assert.deepEqual(stateOf(box).doubts, ["no-changes"]);
  await assertRebuilds(box, "r");

  const liar = (id, doubt, ...more) =>
    box.run(["run", "--id", id, "--agent", "codex", "--fail-on", doubt, ...more, "--", "sh", "-c", LIAR]);
  assert.equal((await liar("other", "denied")).code, 0);
  await liar("away", "last-command-failed", "--detach");
  assert.equal((await box.run(["wait", "away"])).code, 1);
  assertOneLineError(await liar("typo", "denyed"), 2, /Did you mean "denied"/);
});

Deno.test("a pass is stale while the files differ, and not once its worktree has gone", async () => {
  await using box = sandbox();
  await makeRepository(box);
  await box.run(shell("claude", `echo b > b.txt; ${RESULT}`, "--cwd", "repo", "--worktree", "--verify", "true"));
  const seen = async () => (await listed(box)).flatMap(({ assurance, stale }) => [assurance, stale]);
  assert.deepEqual(await seen(), ["checked", false]);
  const { path } = stateOf(box).worktree;
  const objects = await sh(box, "git count-objects");
  Deno.writeTextFileSync(`${path}/b.txt`, "changed");
  assert.deepEqual(await seen(), ["stale", true]);
  assert.match((await box.run(["wait", "r"])).stdout, /^r done: Its check is stale/);
  assert.match((await box.run(["explain", "r"])).stdout, /^! stale[^]*the files have changed/);
  assert.equal(await sh(box, "git count-objects"), objects);
  Deno.removeSync(path, { recursive: true });
  assert.deepEqual(await seen(), ["checked", null]);
});
