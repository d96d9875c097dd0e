import assert from "node:assert/strict";
import { eventually } from "../support/eventually.ts";
import { QueueBox } from "./queue-box.ts";

Deno.test("tasks are queued runs that start in order, and that stop, pause and resume work on", async () => {
  await using box = new QueueBox();
  const ids = await box.add(["--jobs", "1", ...box.tasks({ one: "hold", "Two é": "", three: "", four: "" })]);
  assert.equal(ids.length, 4);
  await eventually(() => box.started().length === 1);
  assert.deepEqual(await box.healths(), { one: "working", "Two-e": "queued", three: "queued", four: "queued" });
  assert.match((await box.run(["run", "--name", "four", "--format", "text", "--", "true"])).stderr, /already called/);
  await box.ok(["stop", "three"]);
  await box.ok(["queue", "pause"]);
  box.write("go", "");
  await box.ok(["wait", "one"]);
  await eventually(async () => !(await box.queue()).served);
  assert.match(await box.ok(["explain", "four"]), /queued.*paused/s);

  await box.ok(["queue", "resume"]);
  assert.equal((await box.run(["queue", "wait"])).code, 1);
  assert.deepEqual(await box.healths(), { one: "done", "Two-e": "done", three: "cancelled", four: "done" });
  assert.deepEqual(box.started(), ["one", "Two é", "four"]);
  for (const name of ["three", "four"]) {
    assert.deepEqual(JSON.parse(await box.ok(["state", name, "--rebuild"])), JSON.parse(await box.ok(["state", name])));
  }
  await eventually(async () => !(await box.queue()).served);
  assert.deepEqual([(await box.queue()).jobs, [...Deno.readDirSync(box.inHome("queue/environments"))]], [1, []]);
});

Deno.test("a spent budget, and a cost that is not known, leave the rest to a person", async () => {
  await using box = new QueueBox();
  await box.add(["--jobs", "1", "--budget", "$0.80", ...box.tasks({ a: "", b: "", c: "costless", d: "" })]);
  assert.equal((await box.run(["queue", "wait"])).code, 3);
  assert.deepEqual(await box.healths(), { a: "done", b: "done", c: "blocked", d: "blocked" });
  assert.match((await box.run(["queue", "resume", "--budget", "0.5"])).stderr, /\$0\.80 is spent already/);
  await box.ok(["queue", "resume", "--budget", "5"]);
  assert.match((await box.run(["queue", "wait"])).stdout, /At least \$0\.80 .*\n.*c reported no cost/);
  await box.ok(["queue", "resume", "--budget", "none"]);
  await box.ok(["queue", "wait"]);
});

Deno.test("three like failures pause the queue with one notification, and a task after a failure is held", async () => {
  await using box = new QueueBox();
  const notify = ["--notify", `echo "$AGENT_STREAM_MESSAGE" >>${box.path("told")}`];
  await box.add(["--jobs", "1", ...notify, ...box.tasks({ a: "fail", b: "fail", c: "fail", d: "", e: "" })]);
  assert.equal((await box.run(["queue", "wait"])).code, 3);
  await eventually(async () => !(await box.queue()).served);
  assert.equal(box.read("told").match(/^The queue is blocked: .*Invalid API key/gm)?.length, 1);
  await box.add(["--after", "e", ...box.tasks({ f: "" })]);
  await box.add(["--after", "a", ...box.tasks({ g: "" })]);
  await box.ok(["queue", "resume"]);
  await eventually(async () => (await box.healths()).f === "done");
  assert.match((await box.run(["wait", "g"])).stdout, /^g blocked: It was to follow a, which is failed/);
  assert.equal(await box.ok(["queue", "clear"]), "cancelled 1 waiting task\n");
  assert.deepEqual(box.started(), ["a", "b", "c", "d", "e", "f"]);
});

Deno.test("bad input adds no task at all, and says why", async () => {
  await using box = new QueueBox();
  const [good] = box.tasks({ good: "" });
  const cases = [
    [["missing.md"], /cannot read the task file "missing\.md"/],
    [[box.write("empty.md", " \n")], /empty\.md" is empty/],
    [[good], /is given twice/],
    [["--budget", "lots"], /--budget takes a number of dollars/],
    [["--after", "nobody"], /no run matches "nobody"/],
    [["--after", "good"], /circle/],
    [["--jobs", "0"], /1 or more/],
  ];
  await Promise.all(cases.map(async ([args, cause]) => {
    const { code, stderr } = await box.run(["queue", "add", "--agent", "claude", good, ...args]);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }));
  assert.deepEqual(await box.healths(), {});
});
