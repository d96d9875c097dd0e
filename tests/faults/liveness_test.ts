/** What is said of a run whose evidence is hidden, copied or deleted, or whose worker outlasts its agent. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { PLAN } from "../e2e/workers.ts";
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";

const UNSHARE = ["-r", "--pid", "--fork", "--mount-proc"];
const ignore = !Deno.env.has("CI") &&
  !await new Deno.Command("unshare", { args: [...UNSHARE, "true"] }).output().then((out) => out.success, () => false);
const needs = ignore ? " (skipped: no PID namespaces here)" : "";

const rows = async (box: Sandbox) => JSON.parse((await box.run(["list", "--json"])).stdout);
const unshared = (box: Sandbox, script: string) =>
  box.run([...UNSHARE, "sh", "-c", script, executable()], { program: "unshare" });

async function startSleeper(box: Sandbox) {
  const run = box.spawn([
    "run",
    "--id",
    "a",
    "--name",
    "n",
    "--format",
    "text",
    "--",
    "sh",
    "-c",
    "echo hi; exec sleep 60",
  ]);
  await eventually(() => assert.ok(JSON.parse(box.read(box.record("a", "heartbeat.json"))).worker));
  return run;
}

Deno.test(`a detached run that dies with its PID namespace is crashed${needs}`, { ignore }, async () => {
  await using box = sandbox();
  await unshared(box, '"$0" run --detach --id a --format text -- sleep 60');
  assert.equal((await rows(box))[0].health, "crashed");
  assert.equal((await box.run(["wait", "a"])).code, 1);
  await box.run(["prune", "--keep", "0"]);
  assert.ok(!existsSync(box.record("a")));
});

Deno.test(`without a boot id a live run is working by its lock, and else unknown${needs}`, { ignore }, async () => {
  await using box = sandbox();
  const run = await startSleeper(box);
  const blind = (args: string) => unshared(box, `mount -t tmpfs none /proc/sys/kernel/random && "$0" ${args}`);
  assert.equal(JSON.parse((await blind("list --json")).stdout)[0].health, "working");
  Deno.removeSync(box.record("a", "recorder.lock"));
  Deno.writeTextFileSync(box.record("a", "recorder.lock"), "");
  assert.equal(JSON.parse((await blind("list --json")).stdout)[0].health, "unknown");
  await blind("prune --keep 0");
  assert.ok(existsSync(box.record("a")) && !run.exited);
});

Deno.test("an open run whose heartbeat cannot be read is unknown, and is neither stopped nor pruned", async () => {
  await using box = sandbox();
  (await startSleeper(box)).kill("SIGSTOP");
  Deno.writeTextFileSync(box.record("a", "heartbeat.json"), "{");
  assert.equal((await rows(box))[0].health, "unknown");
  assert.match((await box.run(["stop", "a"])).stderr, /no heartbeat that can be read/);
  await box.run(["prune", "--keep", "0"]);
  assert.ok(existsSync(box.record("a")));
});

Deno.test("a record just unpacked from another machine is as old as its heartbeat says", async () => {
  await using box = sandbox();
  (await startSleeper(box)).kill("SIGSTOP");
  const beat = JSON.parse(box.read(box.record("a", "heartbeat.json")));
  const foreign = { ...beat, host: "ci", boot: "other", lock: "1", at_ms: beat.at_ms - 3_600_000 };
  box.write(box.record("a", "heartbeat.json"), JSON.stringify(foreign));
  const [row] = await rows(box);
  assert.equal(row.health, "unknown");
  assert.match(row.reason, /stopped 1h/);
});

Deno.test("a named run whose record is deleted is said to be gone, and can be stopped", async () => {
  await using box = sandbox();
  const run = await startSleeper(box);
  await eventually(() => Deno.removeSync(box.record("a"), { recursive: true }));
  const [row] = await rows(box);
  assert.deepEqual([row.name, row.health], ["n", "unknown"]);
  assert.match((await box.run(["wait", "n"])).stderr, /record is gone/);
  assert.match((await box.run(["stop", "n"])).stdout, /stopped; its record is gone/);
  await run.wait();
  assert.deepEqual(await rows(box), []);
});

Deno.test("prune takes what a recorder that was killed in set-up has left, and not before", async () => {
  await using box = sandbox();
  const run = await startSleeper(box);
  const beat = box.read(box.record("a", "heartbeat.json"));
  for (const id of ["claimed", "unclaimed"]) {
    box.write(box.record(id, "heartbeat.json"), JSON.stringify({ ...JSON.parse(beat), worker: null }));
  }
  box.write(box.record("claimed", "display.txt"), "");
  const left = async () => {
    assert.equal((await box.run(["prune", "--keep", "0"])).code, 0);
    return ["claimed", "unclaimed"].filter((id) => existsSync(box.record(id)));
  };
  assert.deepEqual(await left(), ["claimed", "unclaimed"]);
  run.kill("SIGTERM");
  await run.wait();
  assert.deepEqual(await left(), []);
});

Deno.test("a seat inherits no CLAUDECODE, and once its record is deleted is not started twice", async () => {
  await using box = sandbox();
  const command = ["sh", "-c", 'echo "[$CLAUDECODE]" >> starts; exec sleep 30'];
  const roster = box.write(
    "roster.json",
    JSON.stringify({ seats: [{ name: "s", cwd: box.dir, agent: "text", command }] }),
  );
  const fleet = (verb: string) => box.run(["fleet", verb, "--roster", roster], { env: { CLAUDECODE: "1" } });
  assert.equal((await fleet("up")).stderr, "");
  await eventually(() => box.read("starts"));
  const [{ id }] = await rows(box);
  await eventually(() => Deno.removeSync(box.record(id), { recursive: true }));
  assert.match((await fleet("up")).stdout, /left alone/);
  assert.match((await fleet("down")).stdout, /stopped/);
  assert.deepEqual([box.read("starts"), await rows(box)], ["[]\n", []]);
});

Deno.test("output that passes through a filter is kept to its last line", async () => {
  await using box = sandbox();
  const script = 'exec > >(while read -r l; do echo "$(date +%T) $l"; done); seq 2000';
  await box.run(["run", "--id", "a", "--format", "text", "--", "bash", "-c", script]);
  assert.equal(box.read(box.record("a", "log.txt")).split("\n").length, 2001);
  assert.equal(box.read(box.record("a", "capture")), "0\n");
});

Deno.test("output that has to be cut off is not called whole", async () => {
  await using box = sandbox();
  const script = "(while :; do echo x; sleep 0.02; done) &";
  const run = box.spawn(["run", "--id", "a", "--format", "text", "--", "sh", "-c", script]);
  await eventually(() => assert.ok(box.read(box.record("a", "log.txt")).length > 40));
  run.kill("SIGTERM");
  await run.wait();
  const [{ reason, state }] = await rows(box);
  assert.equal(state.outcome.capture, "failed");
  assert.match(reason, /part of the record was lost/);
});

const PRINTS = "for i in 1 2 3 4 5 6 7 8; do echo test $i; sleep 0.2; done";
for (
  const [how, tests] of Object.entries({
    prints: PRINTS,
    "prints to stderr": `${PRINTS} >&2`,
    "computes in silence": "bash -c 'while [ $SECONDS -lt 3 ]; do :; done'",
  })
) {
  Deno.test(`a worker that ${how} after its agent's verdict is not lingering`, async () => {
    await using box = sandbox();
    const script = `cat "$0"; ${tests}; exit 3`;
    await box.run(["run", "--agent", "claude", "--linger", "1s", "--", "sh", "-c", script, PLAN]);
    const [{ health, state }] = await rows(box);
    assert.deepEqual([health, state.outcome.exit], ["failed", 3]);
  });
}
