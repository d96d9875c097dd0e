import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { EMPTY_STATE } from "../../../src/model/state/run-state.ts";
import { rowWithoutRecord } from "../../../src/monitor/entry.ts";
import { LocalMachine } from "../../../src/monitor/local-machine.ts";
import { withChanges } from "../../../src/ui/watch/feed.ts";
import { Dice, fuzz } from "../../faults/fuzz-mutate.ts";
import { executable, type Sandbox, sandbox } from "../../support/cli.ts";
import { sshTest } from "../../support/sshd.ts";
import { terminal } from "../../support/tmux.ts";
import { endedState, HOUR, listed, plant } from "../records.ts";
import { NAMES, World } from "./world.ts";

/** In a process of its own, since indexes are kept in the home folder that the environment names. */
async function sameAnswers(where: "local" | "ssh", seed: number, steps: number): Promise<void> {
  await using box = sandbox();
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-check", `${import.meta.dirname}/same-answers.ts`, where, `${seed}`, `${steps}`],
    env: { AGENT_STREAM_HOME: box.streamHome },
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
}

async function output(box: Sandbox, ...args: string[]): Promise<string> {
  const { stdout, stderr } = await box.run(args);
  assert.equal(stderr, "");
  return stdout;
}

async function indexedWorld(box: Sandbox): Promise<World> {
  const world = new World(new Dice(1), box.streamHome);
  await world.age();
  await Promise.all([output(box, "list"), output(box, "state", "last")]);
  assert.deepEqual(readdirSync(world.indexFolder).map((name) => name.split("-")[0]).sort(), ["ended", "names"]);
  return world;
}

// The seeds run side by side, since each mostly waits for its files to age.
fuzz("no change to a record or an index makes an answer differ from a full read", 1, async (dice) => {
  await Promise.all([1, 2, 3].map(() => sameAnswers("local", dice.below(2 ** 30), 12)));
});

sshTest("no such change makes an answer over ssh differ from a full read", () => sameAnswers("ssh", 1, 4));

Deno.test("list prints the rows of --all, counts the rest, and --json has every record", async () => {
  await using box = sandbox();
  const world = await indexedWorld(box);
  const ids = (table: string) => table.match(/\b(own-\w{7}|\d{8}-\d{6}-[\da-f]{8})\b/g)!;
  const [table, all] = [await output(box, "list"), ids(await output(box, "list", "--all"))];
  assert.deepEqual(ids(table), all.slice(0, ids(table).length));
  assert.match(table, new RegExp(`and ${all.length - ids(table).length} older runs`));
  assert.deepEqual([all.length, (await listed(box)).length], Array(2).fill(readdirSync(world.runs).length));
});

Deno.test("commands that race to make an index, or find another home's, agree and leave whole files", async () => {
  await using box = sandbox();
  await using other = sandbox();
  const world = await indexedWorld(box);
  const ask = (each: Sandbox) => Promise.all(NAMES.slice(0, 5).map((name) => output(each, "state", name)));
  const idsIn = (states: string[]) => states.map((state) => JSON.parse(state).id);
  const expected = idsIn(await ask(box));
  cpSync(box.streamHome, other.streamHome, { recursive: true, preserveTimestamps: true });
  Deno.removeSync(world.indexFolder, { recursive: true });
  assert.deepEqual((await Promise.all([ask(box), ask(other)])).map(idsIn), [expected, expected]);
  assert.equal(readdirSync(world.indexFolder).length, 1);
  assert.equal(Deno.statSync(`${world.indexFolder}/${readdirSync(world.indexFolder)[0]}`).mode! & 0o777, 0o600);
});

Deno.test("a name that was edited into an old header is found, and the name it had is not", async () => {
  await using box = sandbox();
  const world = await indexedWorld(box);
  const { id } = JSON.parse(await output(box, "state", NAMES[0]));
  box.write(box.record(id, "header.json"), JSON.stringify({ ...world.read(id, "header"), name: "edited" }));
  assert.notEqual(JSON.parse(await output(box, "state", NAMES[0])).id, id);
  assert.equal(JSON.parse(await output(box, "state", "edited")).id, id);
});

Deno.test("the timer leaves alone a seat that finished long ago", async () => {
  await using box = sandbox();
  plant(box, "long-ago", endedState("long-ago", "success", 900 * HOUR, { name: "seat" }));
  await indexedWorld(box);
  const roster = box.write(
    "roster.json",
    JSON.stringify({ seats: [{ name: "seat", cwd: box.dir, command: ["true"] }] }),
  );
  assert.match(await output(box, "fleet", "up", "--dry-run", "--roster", roster), /finished/);
  assert.doesNotMatch(await output(box, "list", "--roster", roster), /offline/);
});

Deno.test("the watcher counts every run, and its filter finds an old one without ringing", async () => {
  await using box = sandbox();
  plant(box, "long-ago", endedState("long-ago", "failed", 900 * HOUR, { task: "the needle" }));
  await indexedWorld(box);
  const [title] = (await output(box, "watch", "--once")).split("\n");
  await using watcher = await terminal(box, [executable(), "watch"], { columns: 120, rows: 40 });
  for (const figure of title.match(/\d+ ended|\S+ tokens|\$\S+/g)!) await watcher.waitFor(figure);
  await watcher.keys("/");
  await watcher.type("needle");
  await watcher.waitFor(/failed.*long-ago|long-ago.*failed/);
  assert.equal(await watcher.property("window_bell_flag"), "0");
});

Deno.test("a run that comes out of the fold is no news, though the clocks have been compared anew", () => {
  const machine = new LocalMachine([]);
  const ended = (key: string, at: number) =>
    rowWithoutRecord({
      ...{ kind: "run", machine, key, health: "done", reason: "", open: false, state: EMPTY_STATE },
      ...{ changed: at + 4000, clockOffset: 4000 },
    });
  const folded = new Map([[machine, { runs: 1, done: 1, cancelled: 0, tokens: 0, dollars: 0, newest: 1000 }]]);
  const after = { current: [], history: [ended("new", 2000), ended("old", 1000)] };
  const feed = withChanges([], { current: [], history: [], folded }, after, 0);
  assert.deepEqual(feed.map(({ entry }) => entry), [after.history[0]]);
});
