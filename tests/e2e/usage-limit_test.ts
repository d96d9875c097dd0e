import assert from "node:assert/strict";
import { assertRebuilds } from "../recorder/interactive/seats.ts";
import { eventually } from "../support/eventually.ts";
import { QueueBox } from "./queue-box.ts";
import { assertOneLineError, shell, stateOf } from "./workers.ts";

/** Hits a limit on its first `$LIMITS` launches. It resets at `$RESETS`, a sum in which `now` may stand. */
const CLAUDE = String.raw`
echo "$*" >>"$BOX/started"
echo '{"type":"system","subtype":"init","session_id":"s1","tools":[]}'
if [ $(wc -l <"$BOX/started") -gt $LIMITS ]; then
  echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."}'; exit
fi
[ -n "$AT_ONCE" ] || echo '{"type":"assistant","message":{"content":"Starting."}}'
now=$(date +%s)
[ -z "$RESETS" ] || echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($RESETS))'}}'
echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"No more."}'; exit 1`;
const RUN = ["run", "--id", "r", "--agent", "claude", "the task"];

function limitBox(env) {
  const box = new QueueBox();
  box.script("claude", CLAUDE);
  Object.assign(box.env, { LIMITS: "1", TZ: "Asia/Kolkata", ...env });
  return box;
}
const entry = async (box) => JSON.parse(await box.ok(["list", "--json"]))[0];

Deno.test("a run waits out a limit past its timeouts, and goes on in its session with its retries unspent", async () => {
  await using box = limitBox({ RESETS: "now+4" });
  const limits = ["--timeout", "3s", "--idle-timeout", "2s", "--stall-after", "1s", "--notify", "cat >>told"];
  const check = ["--verify", "test -e once || ! touch once", "--retries", "1"];
  await box.ok([...RUN, "--detach", "--wait-for-limit", "1m", ...limits, ...check]);
  await box.ok(["wait", "r", "--until", "limited"]);
  await box.ok(["wait", "r"]);
  assert.match(box.started()[1], /usage limit interrupted you.*--resume s1/);
  assert.deepEqual([stateOf(box).attempts, stateOf(box).limit], [3, null]);
  assert.doesNotMatch(await eventually(() => box.read("told") || false), /"health":"(stalled|failed|limited)"/);
  await assertRebuilds(box, "r");
});

Deno.test("without the flag, or with a reset beyond it, the run fails and gives the local time", async () => {
  for (const flags of [[], ["--wait-for-limit", "0"], ["--wait-for-limit", "6h"]]) {
    await using box = limitBox({ RESETS: String(Date.UTC(2090, 0, 2, 12) / 1000) });
    await box.run([...RUN, ...flags]);
    const { health, reason } = await entry(box);
    assert.deepEqual([health, reason], ["failed", "Usage limit until Jan 02 17:30: error: No more."]);
    assert.deepEqual(stateOf(box).limit, { resets_at: "2090-01-02T12:00:00Z" });
  }
});

Deno.test("a run that had done nothing starts afresh, and fails once its time is used up", async () => {
  await using box = limitBox({ LIMITS: "9", AT_ONCE: "1" });
  await box.run([...RUN, "--wait-for-limit", "1s"]);
  assert.deepEqual(box.started(), Array(2).fill("-p the task --output-format stream-json --verbose"));
  assert.match((await entry(box)).reason, /^Usage limit, with no reset time given/);
});

Deno.test("a limited run can be stopped, and is crashed if its recorder dies", async () => {
  for (const health of ["cancelled", "crashed"]) {
    await using box = limitBox({ RESETS: "now+3600" });
    const run = box.spawn([...RUN, "--wait-for-limit", "2h"]);
    await eventually(async () => /^Usage limit until .*; it goes on then/.test((await entry(box)).reason));
    if (health === "crashed") run.kill("SIGKILL");
    else await box.ok(["stop", "r"]);
    await run.wait();
    assert.deepEqual([(await entry(box)).health, box.started().length], [health, 1]);
  }
});

Deno.test("Gemini's reset is read from its stderr, and a command of one's own cannot wait", async () => {
  await using box = limitBox({});
  const script = `echo '{"type":"result","status":"error","error":{"message":"No"}}'
    echo 'TerminalQuotaError: No { retryDelayMs: 7200000 }' >&2; exit 173`;
  assertOneLineError(await box.run(shell("gemini", script, "--wait-for-limit", "1h")), 2, /can be continued/);
  await box.run(shell("gemini", script));
  assert.equal(Math.round((Date.parse(stateOf(box).limit.resets_at) - Date.now()) / 600_000), 12);
});

Deno.test("the queue holds a limited agent's tasks, runs the rest, and gives the place back first", async () => {
  await using box = limitBox({ RESETS: "now+5" });
  await box.add(["--jobs", "1", ...box.tasks({ a: "", b: "" })]);
  const hold = 'until [ -e "$BOX/go" ]; do sleep 0.05; done';
  await box.ok(["queue", "add", "--agent", "text", "--name", "c", "--", "sh", "-c", hold]);
  await eventually(() => box.ok(["explain", "a"]).then((text) => /next free place/.test(text)));
  assert.deepEqual(await box.healths(), { a: "limited", b: "queued", c: "working" });
  box.write("go", "");
  await box.ok(["queue", "wait"]);
  assert.deepEqual(box.started().map((line) => line.slice(3, 5)), ["a|", "A ", "b|"]);
});
