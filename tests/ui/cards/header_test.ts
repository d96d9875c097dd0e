import assert from "node:assert/strict";
import { headerCard } from "../../../src/ui/cards/header-card.ts";
import type { Header } from "../../../src/model/state/header.ts";
import { displayWidth } from "../../../src/base/text/width.ts";
import { screenOf } from "../../support/terminal.ts";
import { context, HOSTILE, WIDE } from "./samples.ts";

const HEADER: Header = {
  id: "r1",
  agent: "claude",
  label: "Fix",
  project: "solver",
  task: "Fix\nthe tests",
  format: "claude-json",
  parent: null,
  cwd: "/home/dev/solver",
  dir: "/home/dev/runs/r1",
  model_requested: null,
  model_source: null,
  branch: "main",
  created: null,
  theme: null,
  command: null,
};

function saying(text: string): Header {
  const texts = ["id", "agent", "project", "task", "cwd", "branch", "model_requested", "model_source"];
  return { ...HEADER, ...Object.fromEntries(texts.map((key) => [key, text])) };
}

Deno.test("the header says what was asked for and where the record is", () => {
  assert.deepEqual(headerCard(HEADER, context()).split("\n"), [
    "─".repeat(80),
    "▸ solver · main",
    "  task    Fix the tests",
    "  run     r1 · claude",
    "  model   requested: none — claude default",
    "  cwd     ~/solver",
    "  output  ~/runs/r1/",
    "─".repeat(80),
    "",
  ]);
  const chosen = headerCard({ ...HEADER, model_requested: "opus", model_source: "a flag" }, context());
  assert.ok(chosen.includes("  model   requested: opus (from a flag)\n"));
});

Deno.test("without a project the title is the label, else the id, and empty fields are left out", () => {
  assert.ok(headerCard({ ...HEADER, project: null }, context()).includes("\n▸ Fix\n"));
  const bare = headerCard({ ...HEADER, project: null, label: null, task: null, cwd: null }, context());
  assert.ok(bare.includes("\n▸ run r1\n"));
  assert.doesNotMatch(bare, /task|cwd/);
});

Deno.test("the header fits the pane with wide text in every field", async () => {
  for (const width of [40, 80, 120]) {
    const card = headerCard(saying(WIDE), context({ width, colour: true }));
    using screen = await screenOf(card, width);
    assert.equal(screen.wrappedRows(), 0);
    assert.ok(card.split("\n").every((row) => displayWidth(row) <= width));
    assert.match(screen.lines()[2]!, /^ {2}task {4}漢字.*…$/);
  }
});

Deno.test("the record's path stays in one piece, so that it can be copied", () => {
  const dir = `/srv/${"deep/".repeat(20)}`;
  assert.ok(headerCard({ ...HEADER, dir }, context({ width: 40 })).includes(`  output  ${dir}\n`));
});

Deno.test("nothing in a header can control the terminal", () => {
  assert.match(headerCard({ ...saying(HOSTILE), dir: HOSTILE }, context({ unicode: false })), /^[\n -~]+$/);
});
