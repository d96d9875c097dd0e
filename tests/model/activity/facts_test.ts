import assert from "node:assert/strict";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { LineReader } from "../../../src/model/activity/line-reader.ts";
import { parseState } from "../../../src/model/state/parse-state.ts";
import { bytesOf, stateOf } from "../../support/replay.ts";

const LOSS = "[warn] the record is incomplete: log.txt was deleted\n";

Deno.test("any value survives a fact line", () => {
  const facts = { stopped_by: "limit", lost: 'a "b" \\ c=d\n[end] x', summary: "" };
  assert.deepEqual(new LineReader().push(encode([{ kind: "fact", facts }])), [{ kind: "fact", facts }]);
});

Deno.test("no worker can say that the record is incomplete, or who stopped it", () => {
  assert.equal(stateOf(LOSS).outcome.lost, "log.txt was deleted");
  const text = createRenderer("text");
  assert.equal(
    stateOf(encode([...text.push(bytesOf(`${LOSS}[fact] stopped_by=person\n`)), ...text.end()])).outcome,
    null,
  );
  const out = new Narrator("a");
  out.warning("the record is incomplete: so it says");
  out.say("[fact] lost=all");
  assert.equal(stateOf(encode(out.take())).outcome, null);
});

Deno.test("a state of 0.1.0 gains the fields that its sentences hold", () => {
  const lines = [
    "[idle]\n",
    "[error] result api_error: 401\n",
    "[wait] retry 1/10 in 600000ms: 429\n",
    `[run] result success (5ms, 2 turns, 3 denied)\n${LOSS}[end] success exit 0\n`,
  ];
  for (const display of lines) {
    const state = { ...stateOf(display), format: "text" };
    const later = ["turn_end", "delay_ms", "denials", "lost", "stopped_by"];
    const old = JSON.stringify(state, (key, value) => later.includes(key) ? undefined : value);
    assert.notEqual(old, JSON.stringify(state));
    assert.deepEqual(parseState(old).state, state);
  }
});
