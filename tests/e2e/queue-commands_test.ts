import assert from "node:assert/strict";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { QueueBox } from "./queue-box.ts";

const listed = async (box: QueueBox, ...flags: string[]) =>
  JSON.parse(await box.ok(["list", "--json", ...flags])).map(({ name, health }) => `${name} ${health}`);
const filesIn = (box: QueueBox, folder: string) =>
  [...Deno.readDirSync(box.inHome(folder))].map(({ name }) => box.inHome(`${folder}/${name}`)).sort();

Deno.test("waiting tasks are listed in their turn, and other commands know that they have not started", async () => {
  await using box = new QueueBox();
  await box.ok(["run", "--name", "first", "--format", "text", "--", "true"]);
  await box.run(["run", "--name", "bad", "--format", "text", "--", "false"]);
  await box.add(["--jobs", "1", ...box.tasks({ a: "hold", z: "", y: "", x: "" })]);
  await box.add(["--after", "bad", ...box.tasks({ h1: "", h2: "" })]);
  await box.add(["--after", "first", ...box.tasks({ w: "" })]);
  await eventually(() => box.started().length === 1);
  assert.deepEqual(await listed(box), [
    ...["h1 blocked", "bad failed", "a working"],
    ...["z queued", "y queued", "x queued", "h2 blocked", "w queued", "first done"],
  ]);
  assert.match(await box.ok(["list"]), / z .*It waits for its turn/);
  const explained = await box.ok(["explain", "z"]);
  assert.match(explained, /server +now +process \d+/);
  assert.doesNotMatch(explained, /recorder|worker/);
  assert.match(await box.ok(["prune", "--keep", "0"]).then(() => box.ok(["list"])), /first/);
  assert.equal(JSON.parse(await box.ok(["usage", "--json"]))[0].runs, 3);
  assert.match((await box.run(["diff", "z"])).stderr, /still in the queue/);
  assert.match((await box.run(["doctor"])).stdout, /queue +2 tasks need a person: It was to follow bad/);
  await box.ok(["stop", "y"]);
  assert.match((await box.run(["send", "y", "go on"])).stderr, /never started/);
  const follow = box.spawn(["follow", "z"]);
  await eventually(() => follow.stdout.includes("queued: It waits for its turn"));
  box.write("go", "");
  assert.match((await follow.wait()).stdout, /Done\./);
});

Deno.test("each task has its own worktree and check, and one that cannot start fails alone", async () => {
  await using box = new QueueBox();
  const commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m";
  await box.run(["-c", `git init -q repo && cd repo && ${commit} one && mkdir ../gone`], { program: "sh" });
  await box.ok(["queue", "pause"]);
  await box.add(["--cwd", "gone", ...box.tasks({ lost: "" })]);
  const check = ["--verify", `git log -1 --format=%s >>${box.path("checked")}`];
  await box.add(["--cwd", "repo", "--worktree", ...check, ...box.tasks({ a: "", b: "" })]);
  await box.run(["-c", `cd repo && ${commit} two && rmdir ../gone`], { program: "sh" });
  await box.ok(["queue", "resume"]);
  await eventually(async () => assert.deepEqual(await box.healths(), { lost: "failed", a: "done", b: "done" }));
  const [lost, a, b] = (await box.queue()).tasks;
  assert.match(lost.reason, /could not be started: .*gone/);
  assert.notEqual(a.state.worktree.path, b.state.worktree.path);
  assert.deepEqual([a, b].map(({ state }) => state.verification.status), ["passed", "passed"]);
  assert.equal(box.read("checked"), "two\ntwo\n");
});

Deno.test("a damaged batch is read from its records, and a lost environment holds only its own tasks", async () => {
  await using box = new QueueBox();
  await box.ok(["queue", "pause"]);
  await box.add(["--jobs", "1", ...box.tasks({ a: "", b: "", c: "" })]);
  await box.add(box.tasks({ e: "", d: "" }));
  await eventually(async () => !(await box.queue()).served);
  box.write(filesIn(box, "queue/environments")[0], "{");
  box.write(filesIn(box, "queue/batches")[1], "");
  await box.ok(["queue", "resume"]);
  await box.ok(["wait", "d"]);
  assert.deepEqual(box.started(), ["e", "d"]);
  assert.match((await box.run(["wait", "c"])).stdout, /blocked: The environment .* damaged/);
  box.write(box.inHome("queue/queue.json"), "{");
  assert.match((await box.run(["queue"])).stderr, /queue\.json" is damaged.*queue clear/);
  assert.equal(await box.ok(["queue", "clear"]), "cancelled 3 waiting tasks\n");
});

Deno.test("a resume that cannot start a server says so, and the queue stays paused", async () => {
  await using box = new QueueBox();
  await box.ok(["queue", "pause"]);
  await box.add(box.tasks({ a: "" }));
  await eventually(async () => !(await box.queue()).served);
  const lock = box.record(".queue/server/recorder.lock");
  Deno.removeSync(lock);
  Deno.mkdirSync(lock);
  assert.match((await box.run(["queue", "resume"])).stderr, /would not start, so nothing was changed/);
  assert.match((await box.queue()).paused, /paused/);
  Deno.removeSync(lock);
});

sshTest("tasks are queued on another machine, and seen, stopped and waited for from here", async () => {
  await using far = new QueueBox();
  await using near = new QueueBox();
  await using server = await new Sshd().start();
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
  const bin = far.script("as", `cd '${far.dir}'; exec env ${variables} '${executable()}' "$@"`);
  const machines = [{ name: "far", root: far.record(""), bin }];
  near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
  Object.assign(near.env, server.env);

  const ids = await near.add(["--on", "far", "--jobs", "1", ...near.tasks({ a: "hold", c: "", b: "" })]);
  assert.match(ids.join(" "), /^(far:\S+ ?){3}$/);
  await near.add(["--on", "far", "--after", "far:b", ...near.tasks({ d: "" })]);
  const here = await near.run(["queue", "add", "--agent", "claude", "--after", "far:b", "--task", "x"]);
  assert.match(here.stderr, /on another machine/);
  await eventually(() => far.started().length === 1);
  const board = ["--board", near.path("home/.config/agent-stream/board.json")];
  assert.deepEqual(await listed(near, ...board), ["a working", "c queued", "b queued", "d queued"]);
  assert.match(await near.ok(["queue", "--on", "far"]), /^1 working, 3 queued; 1 at a time/);
  assert.match(await near.ok(["explain", "far:b"]), /is running.*agent-stream queue --on far/s);
  assert.equal(await near.ok(["stop", "far:c"]), "far:c stopped\n");
  await near.ok(["queue", "pause", "--on", "far"]);
  const waiting = near.spawn(["wait", "far:d"]);
  far.write("go", "");
  await eventually(async () => !(await far.queue()).served);
  assert.match(await near.ok(["explain", "far:b"]), /queued.*paused/s);
  await near.ok(["queue", "resume", "--on", "far"]);
  assert.equal((await waiting.wait()).code, 0);
  assert.equal((await near.run(["queue", "wait", "--on", "far"])).code, 1);
  assert.deepEqual(far.started(), ["a", "b", "d"]);
});

Deno.test("a queue that waits for too many different runs refuses one more", async () => {
  await using box = new QueueBox();
  await box.ok(["queue", "pause"]);
  await box.add(box.tasks({ a: "" }));
  await eventually(async () => !(await box.queue()).served);
  const path = box.record(".queue/server/heartbeat.json");
  const beat = JSON.parse(box.read(path));
  for (let n = 0; n < 150; n++) beat.holds[`after:run-${n}`] = beat.holds.all;
  box.write(path, JSON.stringify(beat));
  const { code, stderr } = await box.run(["queue", "add", "--agent", "claude", "--after", "a", "--task", "b"]);
  assert.equal(code, 2);
  assert.match(stderr, /150 different runs/);
});
