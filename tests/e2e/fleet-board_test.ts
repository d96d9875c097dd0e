import assert from "node:assert/strict";
import { executable, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { privateTmux } from "../recorder/interactive/seats.ts";
import { Sshd, sshTest } from "../support/sshd.ts";

const sleeper = (name: string, machine?: string) => ({ name, machine, command: ["sleep", "300"] });

/** A laptop, and the machines `a` and `b` with homes of their own behind one sshd. */
async function machines(seats: object[], more: object[] = []) {
  const stack = new AsyncDisposableStack();
  const [near, a, b] = [stack.use(sandbox()), stack.use(sandbox()), stack.use(sandbox())];
  const server = stack.use(await new Sshd().start());
  const entries = Object.entries({ a, b }).map(([name, box]) => {
    stack.use(privateTmux(box));
    const variables = Object.entries(box.env).map(([key, value]) => `${key}='${value}'`).join(" ");
    const bin = box.script("as", `exec env ${variables} '${executable()}' "$@"`);
    Deno.mkdirSync(box.record(""), { recursive: true });
    return { name, ssh: `far-${name}`, root: box.record(""), bin };
  });
  const board = (others: object[]) =>
    near.write(
      "home/.config/agent-stream/board.json",
      JSON.stringify({ machines: [{ name: "laptop", local: true }, ...entries, ...others] }),
    );
  board(more);
  const roster = (seats: object[], box = near) =>
    box.write("home/.config/agent-stream/roster.json", JSON.stringify({ seats }));
  roster(seats);
  Object.assign(near.env, server.env, { TMUX_TMPDIR: near.dir });
  stack.defer(async () => {
    await Promise.all([near, a, b].map(async (box) => {
      const runs = JSON.parse((await box.run(["list", "--json"])).stdout).filter((run) => run.id);
      if (runs.length > 0) await box.run(["stop", ...runs.map(({ id }) => id)]);
    }));
  });
  const fleet = (...args: string[]) => near.run(["fleet", ...args]);
  const status = async (...args: string[]) => JSON.parse((await fleet("status", "--json", ...args)).stdout);
  return { near, a, b, server, board, roster, fleet, status, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

sshTest("one roster starts, shows, restarts and stops the seats of every machine", async () => {
  await using world = await machines([sleeper("one", "a"), sleeper("two", "b"), sleeper("mine")]);
  const { fleet, status } = world;
  world.roster([{ ...sleeper("one", "a"), command: ["false"] }], world.a);
  const up = await fleet("up", "--board");
  assert.equal(up.code, 0, up.stderr);
  assert.deepEqual(up.stdout.match(/^\S+ started/gm)!.sort(), [
    "a:one: started",
    "b:two: started",
    "laptop:mine: started",
  ]);
  assert.match(up.stderr, /the roster on a differs.*`agent-stream setup a`/);
  assert.match(up.stderr, /there is no roster on b/);
  const before = await status("--board");
  assert.deepEqual(before.map(({ machine, ok }) => [machine, ok]), [["laptop", true], ["a", true], ["b", true]]);
  assert.match(before[1].written_by, /^\d+\.\d+\.\d+\+[0-9a-f]{8}$/);
  assert.equal(JSON.parse(world.a.read(world.a.record(before[1].id, "header.json"))).written_by, before[1].written_by);

  assert.equal((await fleet("restart", "a:one")).code, 0);
  assert.equal((await fleet("down", "b:")).stdout, "b:two: stopped\n");
  const after = await status("--board");
  assert.deepEqual(after.map(({ id }, at) => id === before[at].id), [true, false, true]);
  assert.equal(after[2].status, "stopped");
  assert.match((await fleet("down", "a:two")).stderr, /no seat "two" for a. It is "b:two"/);
  assert.match((await fleet("down", "a:mine")).stderr, /"a:mine" matches no seat/);

  // Advice works where it is printed.
  const advice = /`agent-stream (.*?)`/.exec(after[2].reason)![1];
  assert.equal(advice, "fleet up b:two");
  assert.match((await world.near.run(["list", "--board", "--json"])).stdout, /`agent-stream fleet up b:two`/);
  assert.match((await world.near.run(advice.split(" "))).stdout, /^b:two: started/);
  assert.match((await fleet("up")).stderr, /leaves out 2 seats on other machines.*`agent-stream fleet up --board`/);
  assert.match((await fleet("attach", "a:one")).stderr, /headless.*`agent-stream follow a:/);
  assert.match((await fleet("up", "two")).stderr, /It is on b: `agent-stream fleet up b:two`/);
});

sshTest("an offline machine, an old release and a seat on no board are each said, and stop no other", async () => {
  await using world = await machines([
    sleeper("one", "a"),
    sleeper("x", "off"),
    sleeper("y", "old"),
    sleeper("z", "typo"),
  ]);
  const { near, fleet } = world;
  // What release 0.1.0 answers.
  const bin = near.script(
    "old",
    `[ "$1" = --version ] && exec echo agent-stream 0.1.0\necho 'agent-stream: unknown fleet action "relay".' >&2; exit 2`,
  );
  world.board([{ name: "off" }, { name: "old", ssh: "far", bin }]);
  assert.match((await fleet("up")).stderr, /no seat for this machine.*`agent-stream fleet up --board`/);
  const up = await fleet("up", "--board");
  assert.deepEqual([up.code, up.stdout.split(" ")[0]], [1, "a:one:"]);
  const doctor = await near.run(["doctor"]);
  assert.equal(doctor.code, 1);
  for (const said of [up.stderr, doctor.stdout]) {
    assert.match(said, /off: offline/);
    assert.match(said, /old: it has agent-stream 0\.1\.0.*`agent-stream setup old`/);
    assert.match(said, /seat "z": its "machine" "typo" is no machine of the board/);
    assert.match(said, /a seat on a that needs you would tell nobody/);
    assert.match(said, /no timer is installed on a/);
  }
  assert.match(doctor.stdout, /versions are mixed/);
  assert.deepEqual((await world.status("off:x")).map(({ ok, health }) => [ok, health]), [[false, "offline"]]);
  assert.match((await near.run(["stop", "one"])).stderr, /"one" is on a, but off did not answer.*a:one/);
});

sshTest("a bare name finds the one machine that has it, and a run here wins without ssh", async () => {
  await using world = await machines([]);
  const { near, a, b, server } = world;
  const start = (box, name: string) => box.run(["run", "--name", name, "--format", "text", "--", "true"]);
  await Promise.all([start(near, "mine"), start(a, "mine"), start(a, "only"), start(a, "both"), start(b, "both")]);
  assert.equal((await near.run(["explain", "mine"])).code, 0);
  assert.equal(server.logins, 0);
  assert.equal(JSON.parse((await near.run(["state", "only"])).stdout).name, "only");
  assert.equal((await near.run(["wait", "only"])).code, 0);
  assert.match((await near.run(["watch", "only", "--once"])).stdout, /only/);
  assert.match((await near.run(["stop", "both"])).stderr, /Say which: a:both or b:both/);
  assert.match((await near.run(["stop", "none"])).stderr, /no run matches "none"/);
  assert.match((await near.run(["stop", "onlyy"])).stderr, /Did you mean "only"\? `agent-stream list --board`/);
});

sshTest("an outdated seat is restarted in its conversation once its turn is over, and not before", async () => {
  await using world = await machines([{ name: "s", machine: "a", agent: "claude", interactive: true, resume: true }]);
  const { a, near, fleet, status } = world;
  a.script(
    "claude",
    `echo "$*" >> '${a.dir}/calls'
say() { echo '{"hook_event_name":"'$1'","source":"startup","prompt":"go","session_id":"s1"}' | '${executable()}' hook --agent claude --seat; }
say SessionStart; [ -e '${a.dir}/go' ] && exec sleep 300
say UserPromptSubmit; until [ -e '${a.dir}/go' ]; do sleep 0.1; done; say Stop; sleep 300`,
  );
  assert.match((await fleet("up", "a:")).stderr, /hooks of claude.* are missing on a/);
  const { id } = await eventually(async () => {
    const [seat] = await status("a:s");
    assert.deepEqual([seat.status, seat.health], ["running", "working"]);
    return seat;
  });
  const roll = ["restart", "a:", "--outdated", "--when-idle"];
  assert.equal((await fleet(...roll)).stdout, "a:s: left alone: up to date\n");
  for (const file of ["header.json", "state.json", "interactive.json"].map((name) => a.record(id, name))) {
    a.write(file, a.read(file).replace(/"written_by":"[^"]*"/g, '"written_by":"0.1.9"'));
  }
  assert.equal((await fleet(...roll, "--timeout", "0s")).code, 124);
  const rolling = near.spawn(["fleet", ...roll]);
  await eventually(() => rolling.stdout.includes("a:s: not idle yet: it is working"));
  a.write("go", "");
  const { code, stdout } = await rolling.wait();
  assert.equal(code, 0);
  assert.match(stdout, /a:s: started \S+ in tmux, resuming session s1/);
  assert.equal(JSON.parse(a.read(a.record(id, "state.json"))).status, "ended");
  await eventually(() => a.read("calls").includes("--resume s1"));
}, "tmux");

sshTest("an interactive seat gets the login shell's agent folders, though tmux was running without them", async () => {
  const command = ["sh", "-c", 'echo "$CODEX_HOME" >"$HOME/seen"; exec sleep 300'];
  await using world = await machines([{ name: "s", machine: "a", interactive: true, command }]);
  const { a, fleet } = world;
  assert.equal((await a.run(["new-session", "-d", "sleep 300"], { program: "tmux" })).code, 0);
  const shell = a.script("login-shell", `shift $(($# - 1)); CODEX_HOME=/c exec /bin/sh -c "$1"`);
  a.write("bin/as", a.read("bin/as").replace(` '${executable()}'`, ` SHELL='${shell}'$&`));
  assert.equal((await fleet("up", "a:")).code, 0);
  await eventually(() => assert.equal(a.read("home/seen"), "/c\n"));
}, "tmux");
