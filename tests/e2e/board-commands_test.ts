import assert from "node:assert/strict";
import { endedState, listed, plant } from "../monitor/records.ts";
import { Far } from "../monitor/ssh/far.ts";
import { type Sandbox, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { signal } from "../support/processes.ts";
import { sshTest } from "../support/sshd.ts";
import { pidIn, shell } from "./workers.ts";

function writeBoard(box: Sandbox, ...machines: object[]): string {
  return box.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
}

sshTest("a real run on another machine is listed, followed, and seen to stall and to crash", async () => {
  await using box = sandbox();
  await using server = await new Far().start();
  Object.assign(box.env, server.env);
  writeBoard(box, { name: "far", root: `${box.streamHome}/runs` }, { name: "shut" });
  const script = "echo hello; mkfifo gate; echo $$ > pid; read _ < gate";
  const recorder = box.spawn(shell("text", script, "--stall-after", "2s"));
  const worker = await pidIn(box, "pid");
  using _ = { [Symbol.dispose]: () => signal(worker, "SIGKILL") };
  const follow = box.spawn(["follow", "far:last"]);
  const board = async () => (await listed(box, "--board")).map((row) => `${row.machine} ${row.id} ${row.health}`);

  await eventually(async () => assert.deepEqual(await board(), ["far r stalled", "shut null offline"]));
  await eventually(() => follow.stdout.includes("hello"));
  assert.equal(JSON.parse((await box.run(["state", "far:r"])).stdout).id, "r");

  recorder.kill("SIGKILL");
  const followed = await follow.wait();
  assert.equal(followed.code, 1);
  assert.match(followed.stdout, /crashed/i);
  assert.equal(JSON.parse((await box.run(["explain", "far:r", "--json"])).stdout).health, "crashed");
  assert.ok(server.logins <= 2, "only commands that start together may each log in");
  assert.deepEqual(server.clients, []);

  for (const [run, message] of [["shut:r", /shut: .*refused/], ["fra:r", /Did you mean "far"/], ["far:x", /"x"/]]) {
    const { code, stderr } = await box.run(["state", run]);
    assert.notEqual(code, 0);
    assert.match(stderr, message);
  }
});

sshTest("interrupting a command leaves no poll running, even one that hangs", async () => {
  await using box = sandbox();
  await using server = await new Far().start();
  server.loginWith("exec sleep 600");
  writeBoard(box, { name: "far" });
  const list = box.spawn(["list", "--board"], { env: server.env });
  await eventually(() => server.master !== undefined && server.clients.length > 0);
  list.kill("SIGINT");
  await list.wait();
  await eventually(() => assert.deepEqual(server.clients, []), { timeoutMs: 10_000 });
});

Deno.test("a local machine whose root is missing has no signal, and the others are listed", async () => {
  await using box = sandbox();
  plant(box, "a", endedState("a", "success"));
  writeBoard(box, { name: "here", local: true }, { name: "disk", local: true, root: "~/unmounted" });
  const [disk, here] = await listed(box, "--board");
  assert.match(disk.reason, /there is no runs folder ".*\/unmounted"/);
  assert.equal(here.id, "a");
});

Deno.test("a broken board file is named, with what is wrong in it", async () => {
  await using box = sandbox();
  const cases: [object[], RegExp][] = [
    [[], /at least one machine/],
    [[{ name: "a b" }], /machine 1: "name" must be/],
    [[{ name: "a", local: true }, { name: "a", local: true }], /two machines/],
    [[{ name: "-v" }], /"ssh" must be one destination/],
  ];
  for (const [machines, message] of cases) {
    const file = writeBoard(box, ...machines);
    const { code, stderr } = await box.run(["list", "--board"], { env: { AGENT_STREAM_SSH: "false" } });
    assert.equal(code, 2);
    assert.ok(stderr.includes(file));
    assert.match(stderr, message);
  }
});
