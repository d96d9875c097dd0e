import assert from "node:assert/strict";
import { listed } from "../monitor/records.ts";
import { type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { descendants, signal } from "../support/processes.ts";
import { assertOneLineError, displayed, pidIn, recorded, RESULT, shell } from "./workers.ts";

const QUICK = ["--stall-after", "2s"];
/** Waits for `release` and, unlike a polling loop, uses nothing meanwhile. */
const HANG = "mkfifo gate; echo $$ > pid; read _ < gate";
const SPIN = "while [ -d home ]; do :; done";

const release = (box: Sandbox) => Deno.writeTextFile(box.path("gate"), "\n");
const beatOf = (box: Sandbox) => JSON.parse(recorded(box, "heartbeat.json"));
const explained = async (box: Sandbox) => JSON.parse((await box.run(["explain", "r", "--json"])).stdout);

function becomes(box: Sandbox, health: string) {
  return eventually(async () => {
    const explanation = await explained(box);
    assert.equal(explanation.health, health, explanation.reason);
    return explanation;
  }, { intervalMs: 250 });
}

/** A run whose worker says something, hangs until released, says more and hangs again. */
async function hung(box: Sandbox, first: string, ...options: string[]) {
  // A second read of the gate could meet the end of the first release.
  const run = box.spawn(shell("text", `echo '${first}'; ${HANG}; echo awake; mkfifo shut; read _ < shut`, ...options));
  const worker = await pidIn(box, "pid");
  return { run, worker, [Symbol.dispose]: () => run.exited && signal(worker, "SIGKILL") };
}

Deno.test("a killed recorder is crashed, whoever has its pid next, and follow ends", async () => {
  await using box = sandbox();
  using started = await hung(box, "hello");
  const follow = box.spawn(["follow", "r"]);
  await eventually(() => follow.stdout.includes("hello"));
  started.run.kill("SIGKILL");
  const { code, stdout } = await follow.wait();
  assert.equal(code, 1);
  assert.match(stdout, /crashed/i);
  assert.match((await becomes(box, "crashed")).reason, /died before the run ended/);

  const beat = beatOf(box);
  const healthWith = async (changes: object) => {
    box.write(box.record("r", "heartbeat.json"), JSON.stringify({ ...beat, ...changes }));
    const [{ health, reason, needs_person }] = await listed(box);
    return `${health} ${needs_person} ${reason}`;
  };
  assert.match(await healthWith({ pid: Deno.pid }), /^crashed true The recorder/);
  assert.match(await healthWith({ boot: "earlier" }), /^crashed true The machine restarted/);
});

Deno.test("a hung worker is stalled, explain and follow say so, and output revives it", async () => {
  await using box = sandbox();
  using _ = await hung(box, "[tool] Bash make", ...QUICK);
  const { evidence, doing, next } = await becomes(box, "stalled");
  const ages = Object.fromEntries(evidence.map(({ signal, age_s }) => [signal, age_s]));
  assert.deepEqual(Object.keys(ages), ["state", "recorder", "heartbeat", "output", "activity", "processes"]);
  assert.ok(ages.output >= 2 && ages.activity >= 2);
  assert.match(doing[0], /^running Bash/);
  assert.match(next[0].command, /^agent-stream \w+ r$/);

  const follow = box.spawn(["follow", "r"]);
  await eventually(() => assert.match(follow.stdout, /stalled: No output and no process activity/));
  await release(box);
  await eventually(() => assert.match(follow.stdout, /working: /));
});

for (
  const [where, script] of [
    ["the worker", SPIN],
    ["an orphan in another session", `(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c '${SPIN}' &); ${HANG}`],
  ]
) {
  Deno.test(`silent computation in ${where} is working`, async () => {
    await using box = sandbox();
    box.spawn(shell("text", script, ...QUICK));
    await eventually(() => beatOf(box).silent_s >= 3);
    const { health, reason } = await explained(box);
    assert.equal(health, "working", reason);
  });
}

Deno.test("a suspended recorder is stalled, and the time that it slept is not silence", async () => {
  await using box = sandbox();
  using started = await hung(box, "hello", "--stall-after", "5s");
  const { pid } = started.run;
  const all = [pid, ...descendants(pid).map((row) => row.pid)];
  for (const each of all) signal(each, "SIGSTOP");
  const { reason, next } = await becomes(box, "stalled");
  assert.match(reason, /is suspended/);
  assert.equal(next[0].command, `kill -CONT ${pid}`);

  const before = beatOf(box);
  for (const each of all) signal(each, "SIGCONT");
  const after = await eventually(() => beatOf(box).beat > before.beat && beatOf(box));
  assert.ok(after.silent_s - before.silent_s < after.stall_after_s);
  assert.equal((await explained(box)).health, "working");
});

for (const [line, health] of [["[wait] permission: rm -r build", "blocked"], ["[idle]", "idle"]]) {
  Deno.test(`a run is ${health} past the stall time, until it goes on`, async () => {
    await using box = sandbox();
    using _ = await hung(box, line, "--stall-after", "1s");
    await eventually(() => beatOf(box).silent_s > 1 && beatOf(box).inactive_s > 1);
    assert.equal((await explained(box)).health, health);
    await release(box);
    await displayed(box, "awake");
    await eventually(async () => (await explained(box)).health !== health);
  });
}

Deno.test("each way of ending has its health, and leaves no heartbeat", async () => {
  await using box = sandbox();
  const run = (id: string, agent: string, script: string) =>
    box.spawn(["run", "--id", id, "--agent", agent, "--", "sh", "-c", script]);
  const cancelled = run("cancelled", "text", HANG);
  const others = [
    run("done", "claude", RESULT),
    run("failed", "claude", "echo 'no such key' >&2; exit 3"),
    run("unconfirmed", "claude", "true"),
  ];
  await pidIn(box, "pid");
  cancelled.kill("SIGINT");
  await Promise.all([cancelled, ...others].map((each) => each.wait()));
  const entries = await listed(box);
  assert.deepEqual(entries.map(({ health }) => health), entries.map(({ id }) => id));
  assert.deepEqual(entries.filter((entry) => entry.needs_person).map(({ id }) => id), ["failed", "unconfirmed"]);
  assert.throws(() => box.read(box.record("done", "heartbeat.json")), Deno.errors.NotFound);
  assert.match((await box.run(["explain", "failed"])).stdout, /exit status 3[^]*End of stderr\n +no such key/);
});

Deno.test("a record that is deleted under follow is said to be gone", async () => {
  await using box = sandbox();
  using _ = await hung(box, "hello");
  const follow = box.spawn(["follow", "r"]);
  await eventually(() => follow.stdout.includes("hello"));
  await eventually(() => Deno.remove(box.record("r"), { recursive: true }));
  assertOneLineError(await follow.wait(), 1, /is gone/);
});
