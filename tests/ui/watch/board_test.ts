import assert from "node:assert/strict";
import type { Health } from "../../../src/model/health/health.ts";
import type { RunEntry } from "../../../src/monitor/entry.ts";
import type { Machine } from "../../../src/monitor/machine.ts";
import { withChanges } from "../../../src/ui/watch/feed.ts";
import { Bell } from "../../../src/ui/watch/bell.ts";
import { printedList } from "../../../src/ui/watch/printed-table.ts";
import { context } from "../cards/samples.ts";
import { entry, machineNamed, NOW, watching } from "./fleet.ts";

const [desk, gpu, spare] = ["desk", "gpu", "spare"].map(machineNamed) as [Machine, Machine, Machine];
const machines = [desk, gpu, spare];

function on(machine: Machine, id: string, health: Health): RunEntry {
  const run = entry(id, health);
  if (!run.open && health !== "offline") run.state!.status = "ended";
  return { ...run, machine, key: `${machine.name}:${id}` };
}

function silent(machine: Machine, kind: "dialing" | "no signal" = "no signal"): RunEntry {
  const reason = "No signal, never answered: ssh: connect to host gpu.example port 22: Connection refused.";
  const health = kind === "dialing" ? "unknown" : "offline";
  return { ...on(machine, "", health), kind, reason, id: null, name: null, state: null, snapshot: null };
}

Deno.test("a record that cannot be read is counted neither as open nor as ended", () => {
  const app = watching(100, 40, { machines });
  const torn = (id: string) => ({ ...on(desk, id, "unknown"), state: null });
  app.poll([on(desk, "calm", "working"), torn("new")], [on(desk, "past", "done"), torn("old")]);
  assert.equal(app.text().match(/1 open · 1 ended/g)?.length, 2);
});

Deno.test("a board is grouped in file order with each machine's worst health, and s makes it one list", () => {
  const app = watching(100, 40, { machines });
  const current = [on(desk, "calm", "working"), on(gpu, "broke", "failed"), on(gpu, "asks", "blocked")];
  const history = Array.from({ length: 12 }, (_, at) => on(desk, `old${at}`, "done"));
  app.poll(current, [...history, on(gpu, "oldest", "done")]);
  const grouped = /desk {2}1 open · 12 ended[^]*calm[^]*gpu ~ blocked[^]*asks[^]*broke[^]*oldest[^]*spare {2}no runs/;
  assert.match(app.text(), grouped);
  assert.match(app.text(), /2 hidden/);
  assert.match(printedList({ current, history }, [], { ...context(), now: NOW }, machines), /gpu ~ blocked[^]*spare/);
  app.press("s");
  assert.match(app.text(), /▌ gpu +~ blocked.*\n +gpu +✗ failed.*\n +desk +▸ working[^]*spare {2}no runs/);
});

Deno.test("one machine's past runs never push another's alarm off the screen", () => {
  const app = watching(100, 18, { machines });
  const history = Array.from({ length: 10 }, (_, at) => on(desk, `old${at}`, "done"));
  app.poll([on(desk, "calm", "working"), on(gpu, "fine", "working")], history);
  assert.match(app.text(), /old0/);
  app.poll([on(desk, "calm", "working"), on(gpu, "dead", "crashed")], history);
  assert.match(app.text(), /gpu ✗ crashed[^]*✗ crashed .*dead[^]*10 hidden/);
});

Deno.test("the selection passes over headings, and a machine's own row does not open", () => {
  const app = watching(80, 24, { machines });
  app.poll([on(desk, "a", "working"), on(gpu, "b", "working"), silent(spare, "dialing")]);
  assert.deepEqual(["k", "j", "k"].map((key) => (app.press(key), app.selected())), ["a", "b", "a"]);
  app.press("G", "enter");
  assert.match(app.text(), /▌ \? dialing/);
  assert.equal(app.opened(), null);
});

Deno.test("why a machine is silent can be read at any width, above its offline runs", () => {
  for (const width of [24, 40, 60, 120]) {
    const app = watching(width, 24, { machines: [gpu] });
    app.poll([on(gpu, "a", "offline"), silent(gpu)]);
    assert.match(
      app.text(),
      /1 no signal[^]*1 offline[^]*gpu ! offline[^]*! no signal[^]*Connection refused[^]*! offline/,
    );
    assert.match(app.text().replace(/\s+/g, " "), /never answered: ssh: connect to host gpu.example port 22/);
  }
});

Deno.test("elapsed time allows for a machine's clock", () => {
  const app = watching(100, 24, { machines: [gpu] });
  app.poll([{ ...on(gpu, "a", "working"), clockOffset: -3_600_000 }]);
  assert.match(app.text(), / 1h01m /);
});

Deno.test("the bell rings once for each piece of news, and never for what was already so", () => {
  const bell = new Bell();
  const rings = (current: RunEntry[], history: RunEntry[] = []) => bell.rings({ current, history });
  const asks = on(gpu, "a", "blocked");
  const b = (health: Health) => on(gpu, "b", health);
  assert.equal(rings([silent(gpu, "dialing")]), false);
  assert.equal(rings([silent(gpu)]), false, "it was down at the start");
  assert.equal(rings([asks]), false, "its first answer");
  assert.equal(rings([asks, b("working")]), false);
  assert.equal(rings([asks, b("stalled")]), true);
  assert.equal(rings([asks, b("stalled")]), false);
  const lost = [silent(gpu), on(gpu, "a", "offline"), b("offline")];
  assert.deepEqual([rings(lost), rings(lost)], [true, false]);
  assert.equal(rings([asks, b("working")]), false, "still blocked, as before the silence");
  assert.deepEqual([rings([asks], [b("done")]), rings([asks], [b("done")])], [true, false]);
  assert.equal(rings([on(gpu, "c", "failed")], [b("done")]), true);
  assert.equal(rings([], [on(gpu, "c", "failed"), b("done")]), false, "a failure becoming history");
});

Deno.test("queued tasks that are held for one reason ring once, and are one line of the feed", () => {
  const held = (name: string) => {
    const entry = on(gpu, name, "blocked");
    const queue = { added_at: "", batch: "1", position: 1, after: null, waiting: true };
    return { ...entry, reason: "Its budget is spent.", state: { ...entry.state, status: "starting", queue } };
  };
  const bell = new Bell();
  const polls = [[], ["a", "b"], ["a", "b", "c"]].map((names) => ({ current: names.map(held), history: [] }));
  assert.deepEqual(polls.map((overview) => bell.rings(overview)), [false, true, false]);
  assert.equal(withChanges([], polls[0], polls[2], 0).length, 1);
});
