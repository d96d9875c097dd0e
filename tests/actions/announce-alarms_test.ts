import assert from "node:assert/strict";
import { AlarmAnnouncer } from "../../src/actions/announce-alarms.ts";
import { rowWithoutRecord } from "../../src/monitor/entry.ts";

const mini = { name: "mini", remote: {}, roots: [] };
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

function watcher() {
  const announcer = new AlarmAnnouncer(
    { isOn: true, wants: () => true, notify: (notice) => told.push(notice) },
    () => now,
  );
  return async (seconds, ...rows) => {
    for (let second = 0; second < seconds; second++, now += 1000) await announcer.announce(rows, [mini]);
  };
}

const STORIES = {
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
