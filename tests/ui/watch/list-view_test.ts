import assert from "node:assert/strict";
import { HEALTHS } from "../../../src/model/health/health.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { KeyDecoder } from "../../../src/ui/watch/keys.ts";
import { nestRuns } from "../../../src/ui/watch/run-tree.ts";
import { printedTable } from "../../../src/ui/watch/printed-table.ts";
import { context, HOSTILE, WIDE } from "../cards/samples.ts";
import { screenOf } from "../../support/terminal.ts";
import { entry, NOW, watching } from "./fleet.ts";

for (const width of [20, 40, 80, 200]) {
  Deno.test(`at ${width} columns every health is spelt out, and wide or hostile text stays in its row`, async () => {
    const app = watching(width, 50);
    app.poll([]);
    app.poll(HEALTHS.map((health, at) => {
      const text = at % 2 ? WIDE : HOSTILE;
      const project = { name: text, dir: text, branch: text };
      return entry(`r${at}`, health, { name: text, task: text, agent: text, project }, `[step] ${WIDE}\n`);
    }));
    using screen = await screenOf(app.rows().join("\n"), width, 50);
    assert.equal(screen.wrappedRows(), 0);
    for (const health of HEALTHS) assert.match(screen.visible().join("\n"), new RegExp(`^[▌ ] ?\\S ${health}`, "m"));
    for (const keys of [[], ["?"]]) {
      app.press(...keys);
      assert.equal(app.rows().length, 50);
      assert.ok(app.rows().every((row) => displayWidth(row) <= width));
      assert.doesNotMatch(app.text(), /[\x1b\x07\r\u202e]/);
    }
  });
}

Deno.test("the selection stays on its run when rows move, and the change is in the feed", () => {
  const app = watching();
  app.poll([entry("a", "working"), entry("b", "working")]);
  assert.doesNotMatch(app.text(), /changes/);
  app.poll([entry("a", "working"), entry("b", "blocked")]);
  assert.equal(app.selected(), "a");
  assert.match(app.text(), /~ 1 blocked +▸ 1 working[^]*~ blocked +1m b [^]*changes[^]*blocked b +was working/);
});

Deno.test("the filter takes every key as text, reaches all of history, and Esc clears it before it quits", () => {
  const app = watching();
  app.poll([entry("live", "working")], Array.from({ length: 30 }, (_, at) => entry(`q${at}`, "done")));
  assert.match(app.text(), /20 hidden/);
  assert.equal(app.press("/", "q", "2", "9", "enter"), undefined);
  assert.equal(app.selected(), "q29");
  assert.equal(app.press("escape"), undefined);
  assert.match(app.text(), /▌ ✓ done +q29/);
  assert.equal(app.press("escape"), "quit");
});

Deno.test("a blocked child lifts its family, and parent loops and orphans stay ordinary rows", () => {
  const under = (id: string, parent: string) => entry(id, "working", { parent: `/runs/${parent}` });
  const rows = nestRuns([
    { ...under("child", "boss"), health: "blocked" },
    under("x", "y"),
    under("y", "x"),
    under("self", "self"),
    under("orphan", "missing"),
    entry("boss", "done"),
  ]);
  assert.equal(rows.map(({ entry, depth }) => entry.id! + depth).join(" "), "boss0 child1 x0 y0 self0 orphan0");
});

Deno.test("a printed table never cuts what must be typed", () => {
  const id = "20260101-000000-a-long-run-id";
  const table = printedTable([entry(id, "unconfirmed")], { ...context({ width: 60 }), now: NOW });
  assert.match(table, new RegExp(`unconfirmed .*${id}`));
});

Deno.test("keys are decoded alike wherever the input is split", () => {
  const bytes = new TextEncoder().encode("j\x1b[A\x1bOF\x1b[6~\x1b[<65;3;4M\x1b[<0;1;1m漢\x03\x1b");
  for (let at = 0; at <= bytes.length; at++) {
    const decoder = new KeyDecoder();
    const keys = [...decoder.push(bytes.slice(0, at)), ...decoder.push(bytes.slice(at)), ...decoder.flush()];
    assert.deepEqual(keys, ["j", "up", "end", "pagedown", "wheeldown", "漢", "ctrl+c", "escape"]);
  }
});

Deno.test("on a phone, runs with no name and no task are told apart, and a rule is not what one is doing", () => {
  const app = watching(40);
  const bare = { name: null, task: null, project: { name: "p", dir: null, branch: null } };
  app.poll([entry("one", "working", bare, "=====\n"), entry("two", "working", bare)]);
  assert.match(app.text(), /p: one[^]*It is working[^]*p: two/);
  assert.doesNotMatch(app.text(), /=====/);
});
