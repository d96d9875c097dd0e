import assert from "node:assert/strict";
import { executable, sandbox } from "../support/cli.ts";
import { Sshd, sshTest } from "../support/sshd.ts";

const sleeper = (name: string, machine?: string) => ({ name, machine, command: ["sleep", "300"] });

/** A laptop, and the machines `a` and `b` with homes of their own behind one sshd. */
async function machines(seats: object[], more: object[] = []) {
  const stack = new AsyncDisposableStack();
  const [near, a, b] = [stack.use(sandbox()), stack.use(sandbox()), stack.use(sandbox())];
  const server = stack.use(await new Sshd().start());
  const entries = Object.entries({ a, b }).map(([name, box]) => {
    box.env.TMUX_TMPDIR = box.dir;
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
});
