import assert from "node:assert/strict";
import { AlarmAnnouncer } from "../../src/actions/announce-alarms.ts";
import { EMPTY_STATE } from "../../src/model/state/run-state.ts";
import { rowWithoutRecord } from "../../src/monitor/entry.ts";
import { runsFolder } from "../../src/store/record/layout.ts";

const mini = { name: "mini", remote: {}, roots: [], read: () => Promise.resolve(null) };
const row = (kind, health) => rowWithoutRecord({ kind, machine: mini, key: "", health, reason: "No route to host." });

/** Runs `story` in a process of its own, since notes are kept in the home folder that the environment names. */
async function inOwnHome(story) {
  const home = Deno.makeTempDirSync({ prefix: "as-" });
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-check", import.meta.filename, story],
    env: { AGENT_STREAM_HOME: home },
  }).output();
  Deno.removeSync(home, { recursive: true });
  assert.ok(success, new TextDecoder().decode(stderr));
}

const told = [];
let now = 0;

function watcher(machine = mini) {
  const announcer = new AlarmAnnouncer(
    { isOn: true, wants: () => true, rereadConfig() {}, notify: (notice) => told.push(notice) },
    () => now,
  );
  return async (seconds, ...rows) => {
    for (let second = 0; second < seconds; second++, now += 1000) await announcer.announce(rows, [machine]);
  };
}

const seatOn = (machine) => rowWithoutRecord({ kind: "seat", machine, key: "a 0", name: "a", health: "offline" });

const STORIES = {
  async "a missing seat is told of once by a watcher and a board, and again if it came back while neither ran"() {
    const [plain, named] = [null, "laptop"].map((name) => ({ name, remote: null, roots: [runsFolder()] }));
    await watcher(plain)(40, seatOn(plain));
    const board = watcher(named);
    await board(2);
    await board(40, seatOn(named));
    await board(10);
    await board(40, seatOn(named));
    assert.equal(told.length, 1);
    const later = watcher(named);
    await later(40);
    await later(40, seatOn(named));
    assert.equal(told.length, 2);
  },
  async "a second stall on another machine is news, though the run said nothing in between"() {
    const stalled = { ...row("run", "stalled"), state: EMPTY_STATE, snapshot: { dir: "/runs/r" } };
    const watch = watcher();
    await watch(10, stalled);
    await watch(5, row("no signal", "offline"));
    await watch(10, stalled);
    await watcher()(40, stalled);
    assert.equal(told.length, 1);
    await watch(5);
    await watch(10, stalled);
    assert.equal(told.length, 2);
  },
  async "a machine is told of when it stays offline, once among watchers, and again after it came back"() {
    const watch = watcher();
    await watch(20, row("no signal", "offline"));
    await watch(1);
    await watch(20, row("no signal", "offline"));
    assert.equal(told.length, 0);
    await watch(600, row("no signal", "offline"));
    assert.deepEqual(told.map(({ machine, title, health }) => [machine, title, health]), [["mini", null, "offline"]]);
    const second = watcher();
    await second(5, row("dialing", "unknown"));
    await second(60, row("no signal", "offline"));
    assert.equal(told.length, 1);
    await second(1);
    await second(60, row("no signal", "offline"));
    assert.equal(told.length, 2);
  },
  async "a laptop that wakes gives its network time to come back"() {
    const watch = watcher();
    await watch(5, row("no signal", "offline"));
    now += 3_600_000;
    await watch(10, row("no signal", "offline"));
    assert.equal(told.length, 0);
  },
};

if (Deno.args[0] in STORIES) await STORIES[Deno.args[0]]();
else for (const story of Object.keys(STORIES)) Deno.test(story, () => inOwnHome(story));
