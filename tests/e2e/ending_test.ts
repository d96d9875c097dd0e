import assert from "node:assert/strict";
import { sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { displayed, GATE, pidIn, recorded, RESULT, shell, stateOf } from "./workers.ts";

const OWN_SESSION = `perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$ > apart; ${GATE}' &`;
const STUBBORN = `sh -c 'trap "" TERM; echo $$ > stubborn; ${GATE}' &`;

for (const [signal, twice] of [["SIGTERM", false], ["SIGINT", true]] as const) {
  Deno.test(`${signal}${twice ? " twice" : ""} ends the whole tree and the record says cancelled`, async () => {
    await using box = sandbox();
    const run = box.spawn(shell("text", `${OWN_SESSION} ${STUBBORN} wait`));
    const [apart, stubborn] = [await pidIn(box, "apart"), await pidIn(box, "stubborn")];
    run.kill(signal);
    await eventually(() => !isAlive(apart));
    assert.ok(isAlive(stubborn), "TERM comes before KILL");
    if (twice) run.kill(signal);
    assert.equal((await run.wait()).code, 143);
    assert.ok(!isAlive(stubborn));
    assert.equal(stateOf(box).outcome.kind, "cancelled");
    assert.equal(recorded(box, "capture"), "0\n");
  });
}

Deno.test("grandchildren holding stdout do not hold up the ending", async () => {
  await using box = sandbox();
  const started = "until [ -s apart ] && [ -s stubborn ]; do sleep 0.05; done";
  assert.equal((await box.run(shell("claude", `${OWN_SESSION} ${STUBBORN} ${started}; ${RESULT}`))).code, 0);
  assert.equal(stateOf(box).outcome.kind, "success");
  assert.ok(!isAlive(await pidIn(box, "stubborn")));
});

Deno.test("a worker that lingers is stopped and keeps its verdict", async () => {
  await using box = sandbox();
  assert.equal((await box.run(shell("claude", `${RESULT}; ${GATE}`, "--linger", "100ms", "--check"))).code, 0);
  const { kind, exit } = stateOf(box).outcome;
  assert.deepEqual([kind, exit], ["success", 143]);
});

Deno.test("a worker is not lingering while a background task is open", async () => {
  await using box = sandbox();
  const tasks = (list: string) => `echo '{"type":"system","subtype":"background_tasks_changed","tasks":[${list}]}'`;
  const script = `${tasks('{"task_id":"a"}')}; ${RESULT}; sleep 1; touch survived; ${tasks("")}; ${RESULT}; ${GATE}`;
  await box.run(shell("claude", script, "--linger", "100ms"));
  await displayed(box, "did not exit");
  assert.equal(box.read("survived"), "");
});

const API_ERROR = `echo '{"type":"result","subtype":"success","is_error":true,"result":"401"}'`;
for (
  const [name, script, options, code, kind] of [
    ["the worker's status is passed on", "echo no login >&2; exit 52", [], 52, "failed"],
    ["a signal gives 128+N", "kill -9 $$", [], 137, "failed"],
    ["a reported error leaves the status alone", API_ERROR, [], 0, "error"],
    ["--check fails on a reported error", API_ERROR, ["--check"], 1, "error"],
    ["--check fails without a verdict", "true", ["--check"], 1, "exited"],
  ] as const
) {
  Deno.test(name, async () => {
    await using box = sandbox();
    assert.equal((await box.run(shell("claude", script, ...options))).code, code);
    assert.equal(stateOf(box).outcome.kind, kind);
    if (code === 52) assert.equal(stateOf(box).last_error, "no login");
  });
}
