import assert from "node:assert/strict";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { parseState } from "../../../src/model/state/parse-state.ts";
import { endedState, openState } from "../../monitor/records.ts";

const NOW = Date.now();

/** Ages are in seconds. A null recorder is a record with no heartbeat. */
function healthOf(facts) {
  const { state = {}, stateAge = 900, recorder = "alive", beatAge = 1, silent = 0, inactive = 0, missed } = facts;
  const beat = { pid: 7, host: "far", stall_after_s: 300, silent_s: silent, inactive_s: inactive };
  const heartbeat = recorder && { beat, recorder, modified: NOW - beatAge * 1000 };
  const file = parseState(JSON.stringify(openState("r", state)));
  return judgeHealth({ file, modified: NOW - stateAge * 1000, heartbeat }, NOW, missed ?? false).health;
}

const quiet = { silent: 300, inactive: 300 };
const waiting = (kind) => ({ waiting: { kind, text: "x" } });
const backingOff = { waiting: { kind: "retry", text: "1/10 in 600000ms: 429 rate_limit" } };
const idle = { activity: { kind: "idle", text: "" } };

for (
  const [situation, health, facts] of [
    ["silent but busy", "working", { silent: 9000 }],
    ["printing but not busy", "working", { inactive: 9000 }],
    ["just short of the stall time", "working", { silent: 299, inactive: 9000 }],
    ["quiet for the stall time", "stalled", quiet],
    ["hung before its first word", "stalled", { ...quiet, state: { status: "starting" } }],
    ["printing since the last beat", "working", { ...quiet, stateAge: 0 }],
    ["retrying", "working", { state: waiting("retry") }],
    ["sleeping as long as it said before a retry", "working", { silent: 899, inactive: 899, state: backingOff }],
    ["quiet for the stall time after a retry was due", "stalled", { silent: 900, inactive: 900, state: backingOff }],
    ["asking, however long ago", "blocked", { ...quiet, state: waiting("permission") }],
    ["asking, with a dead recorder", "crashed", { recorder: "gone", state: waiting("input") }],
    ["between turns", "idle", { ...quiet, state: idle }],
    ["between turns, with no sign of life", "unknown", { recorder: null, state: idle }],
    ["from an earlier boot", "crashed", { recorder: "rebooted" }],
    ["just woken", "working", { beatAge: 800 }],
    ["seen to miss its beats", "stalled", { beatAge: 800, missed: true }],
    ["beating on another host", "working", { recorder: "elsewhere" }],
    ["copied from another host", "unknown", { recorder: "elsewhere", beatAge: 800, missed: true }],
    ["foreign and fresh", "working", { recorder: null, stateAge: 5 }],
    ["foreign and quiet", "unknown", { recorder: null }],
    ["foreign and dated in the future", "unknown", { recorder: null, stateAge: -9000 }],
    ["ended, with a heartbeat left over", "done", { recorder: "gone", state: endedState("r", "success") }],
    ["ended in an error", "failed", { state: endedState("r", "error") }],
    ["ended without a verdict", "unconfirmed", { state: endedState("r", "exited") }],
    ["a text worker that exited", "done", { state: endedState("r", "exited", 0, { agent: "text" }) }],
    ["ended with no outcome", "unknown", { state: { status: "ended" } }],
  ]
) Deno.test(`a run that is ${situation} is ${health}`, () => assert.equal(healthOf(facts), health));
