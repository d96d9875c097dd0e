import assert from "node:assert/strict";
import { encode } from "../../src/model/activity/encode.ts";
import { translateHook } from "../../src/agents/claude/hooks.ts";
import { newTurnState } from "../../src/agents/interactive/turn-state.ts";
import { Turns } from "../../src/agents/interactive/turns.ts";
import { STREAMS } from "../support/recordings.ts";
import { stateOf } from "../support/replay.ts";
import { assertNoControls, fuzz, jsonOf, mutated } from "./fuzz-mutate.ts";

const HOOKS = Deno.readTextFileSync(`${STREAMS}/claude-hooks/interactive.jsonl`).trim().split("\n")
  .map((line) => JSON.parse(line));

fuzz("mutated hook payloads in any order give clean lines, and only Stop gives a success", 300, (dice) => {
  let talk = newTurnState();
  const start = dice.below(HOOKS.length);
  for (const next of HOOKS.slice(start, start + 20)) {
    const hook = JSON.parse(jsonOf(mutated(dice, dice.below(4) === 0 ? dice.pick(HOOKS) : next)));
    const turns = new Turns("claude", talk);
    translateHook(hook, turns, { children: () => [], hasStatus: () => false });
    const display = encode(turns.take());
    assertNoControls(display);
    const { status, result, outcome } = stateOf(display);
    assert.notEqual(status, "ended");
    assert.equal(outcome?.summary ?? null, null);
    assert.equal(result?.kind === "success", hook.hook_event_name === "Stop");
    // Each hook is a process of its own, which gets the conversation from a file.
    talk = JSON.parse(JSON.stringify(talk));
  }
});
