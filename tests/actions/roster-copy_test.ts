import assert from "node:assert/strict";
import { rosterFor } from "../../src/actions/setup/roster-copy.ts";

const roster = (docs: string, pair: string) =>
  `{"seats": [ // mine
  {"name": "docs", "command": ["a"]${docs}},
  {"name": "soak", "command": ["b"], "machine": "mini"},
  7,
  {"name": "pair", "machine": ${pair}, "command": ["c"]},
]}`;
const OURS = roster("", "null");

Deno.test("a seat that names no machine is tied to the computer that the roster comes from", () => {
  const copy = { text: roster(',"machine":"laptop"', '"laptop"'), runsThereToo: [], dropped: [] };
  for (const present of [null, "{broken", copy.text]) {
    assert.deepEqual(rosterFor("mini", OURS, present, "laptop"), copy);
  }
});

Deno.test("a machine keeps such a seat if it ran it before, and the seats that it loses are named", () => {
  const seats = [["docs"], ["old"], ["older", "Mini"], ["far", "gpu"]]
    .map(([name, machine]) => ({ name, machine, command: ["a"] }));
  assert.deepEqual(rosterFor("mini", OURS, JSON.stringify({ seats }), "laptop"), {
    text: roster("", '"laptop"'),
    runsThereToo: ["docs"],
    dropped: ["old", "older"],
  });
});
