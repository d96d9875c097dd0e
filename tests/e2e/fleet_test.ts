import assert from "node:assert/strict";
import { Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isMacos } from "../support/macos.ts";
import { isAlive, killTree, signal } from "../support/processes.ts";
import { Sshd, sshTest } from "../support/sshd.ts";

/** A sandbox with a roster. Each seat's worker notes its pid and then waits. */
function fleetBox(seats) {
  const box = new Sandbox();
  const worker = box.script("sit", `echo $$ >> "${box.dir}/$1.pids"; echo sitting; exec sleep 600`);
  const roster = seats.map((seat) => ({ cwd: box.dir, command: [worker, seat.name], ...seat }));
  box.write("home/.config/agent-stream/roster.json", JSON.stringify({ seats: roster }));
  const pidsOf = (name) => box.read(`${name}.pids`).trim().split("\n").map(Number);
  const list = async () => JSON.parse((await box.run(["list", "--json"])).stdout);
  const recorderOf = ({ id }) => JSON.parse(box.read(box.record(id, "heartbeat.json"))).pid;
  return {
    box,
    pidsOf,
    list,
    recorderOf,
    fleet: (...args) => box.run(["fleet", ...args]),
    status: async () => {
      const { code, stdout } = await box.run(["fleet", "status", "--json"]);
      return { code, seats: Object.fromEntries(JSON.parse(stdout).map((seat) => [seat.name, seat.status])) };
    },
    async [Symbol.asyncDispose]() {
      // A run may end between the listing and the look at its heartbeat.
      await eventually(async () => {
        for (const run of await list()) if (run.health === "working") killTree(recorderOf(run));
      });
      await box[Symbol.asyncDispose]();
    },
  };
}

// On the macOS side every recorder starts `ps` at each beat, which a small test machine cannot do for thirty.
const SEATS = isMacos() ? 6 : 30;

Deno.test(`${SEATS} seats come back exactly once, after some are killed and after all are`, async () => {
  const names = Array.from({ length: SEATS }, (_, n) => `seat${n}`);
  await using t = fleetBox(names.map((name) => ({ name })));
  const working = async () => (await t.list()).filter(({ health }) => health === "working");
  const upTwiceAtOnce = async () => {
    for (const { code, stderr } of await Promise.all([t.fleet("up"), t.fleet("up")])) assert.equal(code, 0, stderr);
    await eventually(() =>
      assert.deepEqual(names.map((name) => t.pidsOf(name).filter(isAlive).length), names.map(() => 1))
    );
    const runs = await working();
    assert.deepEqual(runs.map(({ name }) => name).sort(), names.toSorted());
    return runs;
  };
  assert.deepEqual(new Set((await t.list()).map(({ health }) => health)), new Set(["offline"]));

  const first = await upTwiceAtOnce();
  // A sixth lose their recorder, which leaves the worker running, and a sixth their worker.
  for (const run of first.slice(0, SEATS / 6)) signal(t.recorderOf(run), "SIGKILL");
  for (const run of first.slice(SEATS / 6, SEATS / 3)) signal(t.pidsOf(run.name)[0], "SIGKILL");
  await eventually(async () => (await working()).length === SEATS * 2 / 3);
  assert.equal((await t.status()).code, 1);

  const second = await upTwiceAtOnce();
  assert.deepEqual(first.filter(({ id }) => second.some((run) => run.id === id)).length, SEATS * 2 / 3);
  for (const run of second) killTree(t.recorderOf(run));
  await eventually(async () => (await working()).length === 0);
  await upTwiceAtOnce();
  assert.equal((await t.status()).code, 0);
});

Deno.test("a finished seat stays finished unless it restarts always, and a failing one is backed off from", async () => {
  await using t = fleetBox([
    { name: "once", command: ["true"] },
    { name: "again", command: ["true"], restart: "always" },
    { name: "broken", command: ["false"], restart: "always" },
    { name: "failed", command: ["false"] },
  ]);
  for (let round = 0; round < 3; round++) {
    await t.fleet("up");
    await eventually(async () => (await t.list()).every(({ health }) => health !== "working"));
  }
  const runs = Object.groupBy((await t.list()).filter(({ id }) => id), ({ name }) => name);
  assert.deepEqual(["once", "again", "broken", "failed"].map((name) => runs[name].length), [1, 3, 2, 1]);
  assert.deepEqual((await t.status()).seats, {
    once: "finished",
    again: "missing",
    broken: "backing-off",
    failed: "failed",
  });
  assert.match((await t.fleet("restart", "broken")).stdout, /broken: started/);
});

Deno.test("down holds seats against the timer, and restart replaces the process", async () => {
  await using t = fleetBox([{ name: "a" }, { name: "b" }, { name: "far", machine: "another-machine" }]);
  assert.match((await t.fleet("up", "--dry-run")).stdout, /^a: would be started\nb: would be started\n$/);
  assert.equal((await t.fleet("down", "--dry-run")).code, 2);
  assert.deepEqual((await t.list()).map(({ id, name }) => [id, name]), [[null, "a"], [null, "b"]]);
  await t.fleet("up");
  await eventually(() => t.pidsOf("a").length === 1 && t.pidsOf("b").length === 1);

  await t.fleet("restart", "a");
  await eventually(() => assert.deepEqual([...t.pidsOf("a"), ...t.pidsOf("b")].map(isAlive), [false, true, true]));
  await t.fleet("down", "a");
  await t.box.run(["stop", "b"]);
  assert.ok(![...t.pidsOf("a"), ...t.pidsOf("b")].some(isAlive));
  assert.equal((await t.fleet("up", "--tick")).stdout, "");
  assert.deepEqual((await t.status()).seats, { a: "stopped", b: "stopped" });
  assert.equal((await t.fleet("up")).stdout.match(/started/g).length, 2);
});

Deno.test("a seat that has said nothing yet is still starting, which is no failure", async () => {
  await using t = fleetBox([{ name: "slow", command: ["sleep", "600"] }]);
  await t.fleet("up");
  assert.deepEqual(await t.status(), { code: 0, seats: { slow: "starting" } });
});

Deno.test("a bad seat is named with its key, and does not stop the others", async () => {
  await using t = fleetBox([
    { name: "good" },
    { name: "good" },
    { name: "typo", comand: ["true"] },
    { name: "nowhere", cwd: "/no/such/folder" },
    { name: "line", command: "make test" },
    { name: "mute", command: null, agent: "claude" },
  ]);
  const { code, stdout, stderr } = await t.fleet("up");
  assert.equal(code, 1);
  assert.match(stdout, /^good: started \S+\n$/);
  assert.match(stderr, /"name" "good" is a duplicate/);
  assert.match(stderr, /seat "typo": unknown key "comand". Did you mean "command"\?/);
  assert.match(stderr, /seat "nowhere": "cwd" "\/no\/such\/folder" is not a folder/);
  assert.match(stderr, /seat "line": "command" must be a list of arguments/);
  assert.match(stderr, /seat "mute": it needs a "task"/);
});

Deno.test("the timer's tick announces a crash once, and restarts the seat", async () => {
  await using t = fleetBox([{ name: "a" }]);
  t.box.write("home/.config/agent-stream/config.json", JSON.stringify({ notify: `cat >> "${t.box.dir}/told"` }));
  await t.fleet("up");
  killTree(t.recorderOf((await t.list())[0]));
  await eventually(async () => (await t.list())[0].health === "crashed");
  assert.match((await t.fleet("up", "--tick")).stdout, /a: started/);
  await t.fleet("up", "--tick");
  const { name, health } = await eventually(() => JSON.parse(t.box.read("told")));
  assert.deepEqual([name, health], ["a", "crashed"]);
});

Deno.test("the board shows a seat that is missing on its own machine", async () => {
  await using t = fleetBox([{ name: "there", machine: "other" }]);
  Deno.mkdirSync(t.box.path("other"));
  const machines = [{ name: "here", local: true }, { name: "other", local: true, root: t.box.path("other") }];
  const board = t.box.write("board.json", JSON.stringify({ machines }));
  const rows = JSON.parse((await t.box.run(["list", "--board", board, "--json"])).stdout);
  assert.deepEqual(rows.map(({ name, machine, health }) => [name, machine, health]), [["there", "other", "offline"]]);
});

Deno.test("a seat whose worker exits with 0 at a shutdown has not finished", async () => {
  // The worker goes first, and the recorder gets its own signal once it has seen that.
  const worker = `(while kill -0 $$; do :; done; kill $PPID) >/dev/null 2>&1 & exit 0`;
  await using t = fleetBox([{ name: "a", command: ["sh", "-c", `trap "" TERM; ${worker}`] }]);
  await t.fleet("up");
  await eventually(async () => assert.deepEqual((await t.status()).seats, { a: "missing" }));
});

Deno.test("status says why a seat cannot be started", async () => {
  await using t = fleetBox([{ name: "a", command: ["absent"] }, { name: "b", command: ["absent"], interactive: true }]);
  t.box.env.TMUX_TMPDIR = t.box.dir;
  await t.fleet("up");
  assert.match((await t.fleet("status")).stdout, /a .*cannot start "absent".*\n.*b .*"absent" cannot be started/);
});

sshTest("the board shows the missing seats of another machine's own roster", async () => {
  await using t = fleetBox([{ name: "only-here" }, { name: "tied", machine: "FAR" }]);
  await using server = await new Sshd().start();
  Deno.mkdirSync(`${server.home}/.agent-stream/runs`, { recursive: true });
  const board = t.box.write("board.json", '{"machines": [{"name": "far"}]}');
  const rows = async (roster) => {
    t.box.write(`${server.home}/.config/agent-stream/roster.json`, roster);
    const { stdout } = await t.box.run(["list", "--board", board, "--json"], { env: server.env });
    return JSON.parse(stdout).map(({ name, health }) => `${name} ${health}`).sort();
  };
  const seats = [{ name: "any" }, { name: "host", machine: Deno.hostname() }, { name: "other", machine: "other" }];
  const roster = JSON.stringify({ seats: seats.map((seat) => ({ ...seat, command: ["true"] })) });
  assert.deepEqual(await rows(roster), ["any offline", "host offline", "tied offline"]);
  assert.deepEqual(await rows("{"), ["roster unknown"]);
});
