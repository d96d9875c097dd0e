import assert from "node:assert/strict";
import { endedState, HOUR, listed, openState, plant } from "../monitor/records.ts";
import { type Sandbox, sandbox } from "../support/cli.ts";
import { assertOneLineError } from "./workers.ts";

const ids = async (box: Sandbox, ...flags: string[]) => (await listed(box, ...flags)).map(({ id }) => id).join(" ");

Deno.test("with no runs, list says how to start one", async () => {
  await using box = sandbox();
  assert.deepEqual(await listed(box), []);
  assert.match((await box.run(["list"])).stdout, /agent-stream run/);
});

Deno.test("list puts the most urgent first, and filters", async () => {
  await using box = sandbox();
  const failed = endedState("failed", "failed", HOUR, { name: "api", project: { name: "shop" }, extra: 1 });
  plant(box, "failed", failed);
  plant(box, "done", endedState("done", "success", 3 * HOUR, { agent: "codex" }));
  plant(box, "fresh", openState("fresh"));
  plant(box, "quiet", openState("quiet"), HOUR);
  plant(box, "asking", openState("asking", { status: "waiting", waiting: { kind: "input", text: "Which?" } }), HOUR);

  const entries = await listed(box);
  assert.deepEqual(
    entries.map(({ id, health }) => `${id} ${health}`),
    ["asking blocked", "failed failed", "quiet unknown", "fresh working", "done done"],
  );
  const reason = "It failed with exit status 1.";
  const head = {
    id: "failed",
    name: "api",
    machine: null,
    health: "failed",
    reason,
    needs_person: true,
    assurance: null,
    doubts: [],
    stale: null,
  };
  assert.deepEqual(entries[1], { ...head, state: failed });

  assert.equal(await ids(box, "--health", "done,blocked", "--health", "unknown"), "asking quiet done");
  assert.equal(await ids(box, "--needs-person", "--project", "shop"), "failed");
  assert.equal(await ids(box, "--agent", "codex"), "done");
  assert.equal(await ids(box, "--since", "2h", "--older-than", "30m"), "failed");
  assert.match((await box.run(["list"])).stdout, /blocked[^]*failed[^]*unknown[^]*working[^]*done/i);
  assertOneLineError(await box.run(["list", "--health", "staled"]), 2, /stalled/);
});

Deno.test("a failure needs a person for 24 hours, or until a newer run takes its name", async () => {
  await using box = sandbox();
  plant(box, "recent", endedState("recent", "failed", 23 * HOUR));
  plant(box, "old", endedState("old", "failed", 25 * HOUR));
  plant(box, "replaced", endedState("replaced", "failed", 2 * HOUR, { name: "api" }));
  plant(box, "retry", endedState("retry", "success", HOUR, { name: "api" }));
  plant(box, "latest", endedState("latest", "failed", HOUR, { name: "web" }));
  plant(box, "abandoned", openState("abandoned", { name: "web", started_at: "2020-01-01T00:00:00Z" }), 99 * HOUR);
  assert.equal(await ids(box, "--needs-person"), "latest recent");
});

Deno.test("a hostile record is one row that says so, and hurts no other", async () => {
  await using box = sandbox();
  const escapes = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e";
  const good = plant(box, "good", endedState("good", "success"));
  plant(box, "escapes", endedState("escapes", "failed", 0, { task: escapes, name: escapes, last_error: escapes }));
  plant(box, "empty", "");
  plant(box, "half", box.read(good).slice(0, 50));
  plant(box, "foreign", "[1]");
  plant(box, "types", openState("types", { task: 7 }));
  Deno.truncateSync(plant(box, "huge", ""), 2 ** 30);
  for (const id of ["link", "fifo"]) Deno.mkdirSync(box.record(id));
  Deno.symlinkSync(good, box.record("link", "state.json"));
  Deno.symlinkSync(box.record("good"), box.record("alias"));
  plant(box, "pipes", openState("pipes"), HOUR);
  const pipes = ["heartbeat.json", "stderr.txt", "display.txt"].map((file) => box.record("pipes", file));
  await box.run([box.record("fifo", "state.json"), ...pipes], { program: "mkfifo" });

  const expected = {
    good: /^done/,
    escapes: /^failed/,
    empty: /^unknown .*is empty/,
    half: /^unknown .*not valid JSON/,
    foreign: /^unknown .*not in the format/,
    types: /^unknown .*wrong value for "task"/,
    huge: /^unknown .*larger than/,
    link: /^unknown .*symbolic link/,
    alias: /^unknown .*symbolic link/,
    fifo: /^unknown .*not a regular file/,
    pipes: /^unknown .*no heartbeat/,
  };
  const entries = await listed(box);
  assert.deepEqual(entries.map(({ id }) => id).sort(), Object.keys(expected).sort());
  for (const { id, health, reason } of entries) assert.match(`${health} ${reason}`, expected[id]);
  for (const command of ["list", "list --json", "explain escapes", "explain fifo", "explain pipes --json"]) {
    const { code, stdout, stderr } = await box.run(command.split(" "));
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stdout, /[\x07\x1b\x9b\u202e]/, command);
  }
});
