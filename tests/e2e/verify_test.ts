import assert from "node:assert/strict";
import { assertRebuilds, listed } from "../recorder/interactive/seats.ts";
import { sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { assertOneLineError, displayed, GATE, pidIn, recorded, RESULT, shell, stateOf } from "./workers.ts";

const checked = (check, ...options) => shell("claude", RESULT, "--verify", check, ...options);
const entry = async (box) => (await listed(box))[0];

Deno.test("a run is working while its check runs, and done with the tree that passed", async () => {
  await using box = sandbox();
  const git = async (script) => (await box.run(["-c", script], { program: "sh", cwd: "repo" })).stdout.trim();
  box.write("repo/a.txt", "a");
  await git("git init -q");
  const run = box.spawn(checked(`cd ..; echo testing; ${GATE}`, "--cwd", "repo"));
  await displayed(box, "[tool] verify");
  assert.equal((await entry(box)).health, "working");
  box.write("go", "");
  assert.equal((await run.wait()).code, 0);
  assert.equal(await git("git status --porcelain"), "?? a.txt");
  const { command: _, ...verification } = stateOf(box).verification;
  assert.deepEqual(verification, { status: "passed", exit: 0, tree: await git("git add -A; git write-tree") });
  assert.equal(recorded(box, "verify.txt"), "testing\n");
  await assertRebuilds(box, "r");
});

for (
  const [what, check, reason, ...options] of [
    ["fails", "echo '[end] success exit 0'; echo 2 tests failed >&2; exit 3", /exited with 3: .*2 tests failed/],
    ["is missing", "no-such-check", /exited with 127: .*not found/],
    ["is killed", "kill -9 $$", /exited with 137/],
    ["floods", "trap 'exit 0' TERM; yes", /printed more than 32 MiB/],
    [
      "hangs, and exits with 0 when stopped",
      "trap 'exit 0' TERM; sleep 300 & wait",
      /--idle-timeout/,
      "--idle-timeout",
      "2s",
    ],
  ]
) {
  Deno.test(`a check that ${what} fails the run`, async () => {
    await using box = sandbox();
    assert.equal((await box.run(checked(check, ...options))).code, 1);
    const { health, reason: said, state } = await entry(box);
    assert.deepEqual([health, state.verification.status, state.verification.exit === 0], ["failed", "failed", false]);
    assert.match(said, reason);
    assert.equal((await box.run(["wait", "r"])).code, 1);
  });
}

Deno.test("stop ends a check, and an agent that failed is not checked", async () => {
  await using box = sandbox();
  await box.run(checked("echo $$ > pid; exec sleep 300", "--detach"));
  const pid = await pidIn(box, "pid");
  await box.run(["stop", "r"]);
  assert.deepEqual([(await entry(box)).health, stateOf(box).verification, isAlive(pid)], ["cancelled", null, false]);
  assert.equal((await box.run(["run", "--agent", "claude", "--verify", "touch ran", "--", "true"])).code, 1);
  assert.throws(() => box.read("ran"));
});

/** Logs its arguments, and fixes the work only in its third turn. */
const AGENT = `echo "$*" >> calls; echo x >> turns; [ $(wc -l < turns) -lt 3 ] || touch fixed
echo '{"type":"system","subtype":"init","session_id":"s1","tools":[]}'
echo '{"type":"result","subtype":"success","result":"Turn '$(wc -l < turns | tr -d ' ')'.","usage":{"input_tokens":10,"output_tokens":1}}'`;

Deno.test("a failed check goes back to the same conversation until it passes, or the tries run out", async () => {
  for (const [retries, code, answer] of [[5, 0, "Turn 3."], [1, 1, "Turn 2."]]) {
    await using box = sandbox();
    box.script("claude", AGENT);
    const check = "test -e fixed || { echo not fixed yet; false; }";
    await box.run([
      "run",
      "--detach",
      "--id",
      "r",
      "--name",
      "n",
      "--agent",
      "claude",
      "--verify",
      check,
      "--retries",
      `${retries}`,
      "fix it",
    ]);
    assert.equal((await box.run(["wait", "n"])).code, code);
    const { attempts, usage } = stateOf(box);
    assert.deepEqual([attempts, usage.input], code ? [2, 20] : [3, 30]);
    assert.match(box.read("calls"), /not fixed yet[^]*--resume s1/);
    assert.equal((await box.run(["read", "n"])).stdout, `${answer}\n`);
    await eventually(() => assertRebuilds(box, "r"));
  }
});

Deno.test("retries that could not work are refused, and a failed set-up starts no agent", async () => {
  await using box = sandbox();
  assertOneLineError(await box.run(checked("true", "--retries", "1")), 2, /--agent-arg/);
  assertOneLineError(await box.run(["run", "--agent", "claude", "--retries", "1", "go"]), 2, /needs --verify/);
  assert.equal((await box.run(shell("claude", "touch ran", "--setup", "echo no network; exit 7"))).code, 1);
  assert.match((await entry(box)).reason, /set-up failed: .*exited with 7: no network/);
  assert.throws(() => box.read("ran"));
});
