import assert from "node:assert/strict";
import { PinnedFooter } from "../../../src/ui/cards/pinned-footer.ts";
import { Presenter } from "../../../src/ui/cards/presenter.ts";
import type { RunState } from "../../../src/model/state/run-state.ts";
import { Screen, screenOf } from "../../support/terminal.ts";
import { activities, context, HOSTILE, STARTED, stateAfter, WIDE } from "./samples.ts";

const WORKING = stateAfter("[todo] 1/2 active Fix it\n[step] Building\n[tool] Bash make\n");
const SIZE = { columns: 80, rows: 10 };

function numbered(from: number, count: number) {
  return Array.from({ length: count }, (_, at) => `line ${from + at}`);
}

async function footerOf(state: RunState | null, columns = 80) {
  using screen = new Screen(columns, 10);
  await screen.write(new PinnedFooter(context({ colour: true })).draw(state, screen.size, STARTED + 42_000));
  assert.equal(screen.wrappedRows(), 0);
  return screen.visible().slice(-2);
}

Deno.test("the footer stays put while the pane scrolls, overwrites nothing and leaves no trace", async () => {
  for (const before of [0, 7, 8, 9, 30]) {
    using screen = await screenOf([...numbered(0, before), "half a"].join("\n"), 80, 10);
    const footer = new PinnedFooter(context({ colour: true }));
    await screen.write(`${footer.draw(WORKING, screen.size, STARTED)} line\n${numbered(100, 20).join("\n")}\n`);
    assert.match(screen.visible()[8]!, /^solver main · 0s · plan 0\/2 · 1 tool$/);
    assert.equal(screen.visible()[9], "▸ step Fix it · Building");
    await screen.write(`${footer.remove()}${numbered(120, 20).join("\n")}`);
    assert.deepEqual(screen.lines(), [...numbered(0, before), "half a line", ...numbered(100, 40)]);
    assert.equal(screen.visible()[9], "line 139");
  }
});

Deno.test("a redraw loses no character of streaming prose, even at the right edge", async () => {
  for (const prose of ["0123456789".repeat(9), `x${"漢字".repeat(19)}-end`]) {
    using screen = new Screen(40, 10);
    const footer = new PinnedFooter(context());
    const presenter = new Presenter(context());
    let output = "";
    for (const [at, character] of [...prose].entries()) {
      output += presenter.push(activities(character));
      output += footer.draw(WORKING, screen.size, STARTED + at * 1000, presenter.unfinishedLine);
    }
    await screen.write(output + presenter.end() + footer.remove());
    assert.equal(screen.lines().join("").replaceAll(" ", ""), prose);
  }
});

Deno.test("the footer follows a resize and leaves no copy behind", async () => {
  for (const [columns, rows] of [[80, 20], [80, 7], [40, 10], [120, 10], [40, 6]] as const) {
    using screen = new Screen(80, 10);
    const footer = new PinnedFooter(context());
    await screen.write(`${footer.draw(WORKING, screen.size, STARTED)}${numbered(0, 20).join("\n")}\n`);
    screen.resize(columns, rows);
    await screen.write(`${footer.draw(WORKING, screen.size, STARTED)}${numbered(20, 30).join("\n")}\n`);
    assert.equal(screen.visible().at(-1), "▸ step Fix it · Building");
    await screen.write(footer.remove());
    assert.deepEqual(screen.lines(), numbered(0, 50));
  }
});

Deno.test("narrowing the terminal under a long footer loses none of the pane's lines", async () => {
  using screen = new Screen(120, 10);
  const footer = new PinnedFooter(context());
  const state = { ...WORKING, step: "long ".repeat(30) };
  await screen.write(`${footer.draw(state, screen.size, STARTED)}${numbered(0, 20).join("\n")}\n`);
  screen.resize(40, 10);
  await screen.write(`${footer.draw(state, screen.size, STARTED)}${numbered(20, 20).join("\n")}\n${footer.remove()}`);
  assert.deepEqual(screen.lines().filter((line) => line.startsWith("line")), numbered(0, 40));
});

Deno.test("nothing is written until something changes, and the clock moves during silence", () => {
  const footer = new PinnedFooter(context());
  assert.equal(footer.remove(), "");
  footer.draw(WORKING, SIZE, STARTED);
  assert.equal(footer.draw(WORKING, SIZE, STARTED + 900), "");
  assert.match(footer.draw(WORKING, SIZE, STARTED + 1000), /· 1s ·/);
});

Deno.test("a terminal of under six rows has no footer", async () => {
  using screen = new Screen(80, 10);
  const footer = new PinnedFooter(context());
  assert.equal(footer.draw(WORKING, { columns: 80, rows: 5 }, STARTED), "");
  await screen.write(`${footer.draw(WORKING, screen.size, STARTED)}text\n`);
  screen.resize(80, 5);
  await screen.write(footer.draw(WORKING, screen.size, STARTED));
  assert.deepEqual(screen.lines(), ["text"]);
});

Deno.test("the second row shows the most pressing thing", async () => {
  const expected = {
    "[step] Build\n[end] failed exit 1\n": "✗ ended",
    "[todo] 1/1 active Fix it\n[wait] permission: Bash rm\n": "~ waiting permission Bash rm",
    "[step] Build\n[tool] Bash make\n": "▸ now Build",
    "[tool] Bash make\n": "▸ now Bash make",
    "All good\n": "· text All good",
  };
  for (const [lines, row] of Object.entries(expected)) assert.equal((await footerOf(stateAfter(lines)))[1], row);
  assert.equal((await footerOf(null))[1], "· no status yet");
});

Deno.test("wide or hostile text stays inside the footer's rows, and the figures survive", async () => {
  const state = { ...WORKING, project: { name: HOSTILE + WIDE, branch: WIDE, dir: null }, step: HOSTILE + WIDE };
  for (const columns of [40, 80, 120]) {
    const [totals, doing] = await footerOf(state, columns);
    assert.match(totals!, /^a b漢.*… · 42s · plan 0\/2 · 1 tool/);
    assert.match(doing!, /^▸ step Fix it · a b漢.*…$/);
  }
});
