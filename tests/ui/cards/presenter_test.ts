import assert from "node:assert/strict";
import fc from "fast-check";
import { LineReader } from "../../../src/model/activity/line-reader.ts";
import { Presenter, type PresenterOptions } from "../../../src/ui/cards/presenter.ts";
import { screenOf } from "../../support/terminal.ts";
import { activities, context, HOSTILE, STARTED, stateAfter, WIDE } from "./samples.ts";

function present(lines: string, where = context(), options: PresenterOptions = {}) {
  const presenter = new Presenter(where, options);
  return presenter.push(activities(lines)) + presenter.end();
}

const RUN = `[run] claude opus session 7c41
[think]
Two steps.
[say]
Starting.
[todo] 1/3 done Read it
[usage] input=1
[todo] 2/3 active Fix it
[todo] 3/3 dropped Ship it
[stage] 1/2 load
[step] Building
[tool] Bash make
[wait] permission: Bash make
[asked] 7
[answered] 7 allow
[error] Bash: exit 2
[tool] Read a.ts
[done] Read
[warn] low on disk
[note] context compacted
[metric] rate=1e-3 m/s
[metric] rate is high
[todo] 3/3 pending Ship it
[idle]
[run] result max_turns
[run] result success (5ms, 2 turns)
[end] success exit 0 elapsed 3s record /home/dev/r
`;

const PANE = `│ run claude opus session 7c41

── · think
Two steps.
Starting.

── · plan
│ ✓ 1/3 Read it
│ ▸ 2/3 Fix it
│ – 3/3 Ship it

── ▸ stage 1/2 load
│ now Building

┌─ · Bash make
│ ~ waiting (permission) Bash make
│ · allowed
└─ ✗ Bash: exit 2

┌─ · Read a.ts
└─ ✓ Read
│ ! low on disk
│ context compacted
│ metric rate 1e-3 m/s
│ [metric] rate is high

── · plan
│ · 3/3 Ship it
│ · idle
│ ! result max_turns
│ ✓ result success (5ms, 2 turns)

── ✓ success exit 0 elapsed 3s record ~/r
`;

Deno.test("every kind of line has its row, and no escapes without colour", () => {
  assert.equal(present(RUN), PANE);
});

Deno.test("colour changes no text and follows the meaning of a row", async () => {
  using screen = await screenOf(present(RUN, context({ colour: true })));
  assert.deepEqual(screen.lines(), PANE.trimEnd().split("\n"));
  const colours = ["▸ 2/3", "✓ Read", "waiting", "Bash: exit 2"].map((text) => screen.styleOf(text).colour);
  assert.deepEqual(colours, [6, 2, 3, 1]);
  const dimmed = ["Two steps", "Starting", "Read it", "Fix it"].map((text) => screen.styleOf(text).dim);
  assert.deepEqual(dimmed, [true, false, true, false]);
});

Deno.test("an ASCII terminal gets only ASCII", () => {
  const pane = present(RUN, context({ unicode: false }));
  assert.match(pane, /^[\n -~]+$/);
  assert.ok(pane.includes("+- - Read a.ts\n+- + Read\n"));
});

Deno.test("the pane is the same wherever its input is cut", () => {
  const cuts = fc.array(fc.nat(RUN.length), { maxLength: 40 });
  const sameWhenCut = fc.property(cuts, (points) => {
    const reader = new LineReader();
    const presenter = new Presenter(context());
    const ends = [...points.sort((a, b) => a - b), RUN.length];
    assert.equal(ends.map((end, at) => presenter.push(reader.push(RUN.slice(ends[at - 1], end)))).join(""), PANE);
  });
  fc.assert(sameWhenCut, { seed: 1, numRuns: 50 });
});

Deno.test("prose appears as it arrives, uncut, and its line is ended at the end", () => {
  const presenter = new Presenter(context({ width: 40 }));
  assert.equal(presenter.push(activities(WIDE)), WIDE);
  assert.equal(presenter.end(), "\n");
  assert.equal(presenter.end(), "");
});

Deno.test("a section has one blank line above it, and none at the very top", () => {
  assert.equal(present("[think]\nhm\n\n[tool] ls\n"), "── · think\nhm\n\n┌─ · ls\n");
});

Deno.test("parallel tools say which call ended, but only when the lines tell", () => {
  const pane = present("[tool] Grep x\n[tool] Read a\n[tool] Read b\n[done] Read\n[done] Grep\n[done] Read\n");
  assert.deepEqual(pane.trimEnd().split("\n").slice(-3), [
    "└─ ✓ Read · 2 still running",
    "└─ ✓ Grep · x · 1 still running",
    "└─ ✓ Read",
  ]);
});

Deno.test("only the end of an open tool closes a card", () => {
  assert.equal(
    present("[done] Read\n[tool] Bash x\n[error] lost the network\n[done] Bash\n"),
    "│ ✓ Read\n\n┌─ · Bash x\n│ ✗ lost the network\n└─ ✓ Bash\n",
  );
});

Deno.test("a long session id is shortened only when the row would not fit", () => {
  const id = "7c41d9e2-0000-4000-8000-123456789abc";
  assert.ok(present(`[run] claude opus session ${id}\n`).includes(id));
  assert.equal(
    present(`[run] claude opus session ${id}\n`, context({ width: 40 })),
    "│ run claude opus session 7c41d9e2…\n",
  );
});

Deno.test("an end line that cannot be read is no success, and any end line can be hidden", () => {
  assert.equal(present("[end] success\n"), "── ? success\n");
  assert.equal(present("[end] success\n[end] failed exit 1\n", context(), { hideEnd: true }), "");
});

Deno.test("an aside is cleaned, sits inside a card and waits for a prose line to end", () => {
  const presenter = new Presenter(context());
  let pane = presenter.push(activities("[tool] Bash x\n")) + presenter.aside(HOSTILE) + presenter.aside(" \r");
  pane += presenter.push(activities("[done] Bash\nHalf a")) + presenter.aside("later");
  pane += presenter.push(activities(" line\n"));
  assert.equal(pane, "┌─ · Bash x\n│ a b\n└─ ✓ Bash\nHalf a line\n│ later\n");
});

Deno.test("a flood of asides behind an unfinished line is counted, not hoarded", () => {
  const presenter = new Presenter(context());
  presenter.push(activities("Half"));
  for (let count = 0; count < 1000; count++) presenter.aside("noise");
  assert.ok(presenter.end().endsWith("│ noise\n│ 800 more lines not shown\n"));
});

Deno.test("a status card follows every 40th line, counts only what is above it, and the state is asked for only then", () => {
  let asked = 0;
  const status = () => (asked++, stateAfter("[tool] Bash make\n[tool] Read a\n"));
  const rows = present(
    "[todo] 2/2 active Fix it\n[tool] Bash make\n" + "[usage] tokens=1\n".repeat(38) + "[tool] Read a\n" +
      "line\n".repeat(50),
    context(),
    { status, now: () => STARTED + 192_000 },
  ).split("\n");
  assert.equal(asked, 2);
  assert.deepEqual(rows.slice(3, 8), [
    "┌─ · Bash make",
    "",
    "── 3m12s · solver main · plan 0/2: Fix it · now Bash make · 1 tool",
    "",
    "┌─ · Read a",
  ]);
});

Deno.test("a status card puts a wait before a step, a tool, thinking and the last activity", () => {
  const expected = {
    "[step] Build\n[wait] retry in 2s\n": "waiting retry in 2s",
    "[step] Build\n[tool] Bash make\n": "now Build",
    "[think]\n": "thinking",
    "All good\n": "last All good",
  };
  for (const [lines, now] of Object.entries(expected)) {
    const pane = present(lines + "\n".repeat(40), context(), { status: () => stateAfter(lines), now: () => STARTED });
    assert.ok(pane.includes(` · ${now} · `), pane);
  }
});

Deno.test("a status card fits the pane", async () => {
  const lines = `[todo] 1/1 active ${WIDE}\n[step] ${WIDE}\n`;
  const status = () => stateAfter(lines);
  for (const width of [40, 80, 120]) {
    const pane = present(lines + "x\n".repeat(38), context({ width, colour: true }), { status });
    using screen = await screenOf(pane.slice(pane.lastIndexOf("x\n")), width);
    assert.equal(screen.wrappedRows(), 0);
    assert.ok(screen.styleOf("plan 0/1: 漢字").dim);
  }
});

Deno.test("the display's path is announced after line 1 and every 40th", () => {
  const rows = present("x\n".repeat(80), context(), { streaming: { id: "r1", display: "/home/dev/r/display.txt" } })
    .split("\n");
  const announced = rows.flatMap((row, at) => row === "agent-run r1 streaming /home/dev/r/display.txt" ? [at] : []);
  assert.deepEqual(announced, [1, 41, 82]);
});
