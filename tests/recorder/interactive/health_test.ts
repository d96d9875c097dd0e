import assert from "node:assert/strict";
import { DisplayReader } from "../../../src/model/activity/line-reader.ts";
import { judgeHealth } from "../../../src/model/health/judge.ts";
import { UNKNOWN_IDENTITY } from "../../../src/model/state/run-state.ts";
import { Tracker } from "../../../src/model/state/tracker.ts";

const HOUR = 3_600_000;
const START = "[run] claude session s\n";

function health(lines: string, ageMs: number, changes = {}, recorder = "alive") {
  const tracker = new Tracker({ ...UNKNOWN_IDENTITY, format: "interactive" }, 0);
  tracker.push(new DisplayReader().push(new TextEncoder().encode(lines)), 0);
  const stand_in = { seat: false, minder: null, hooks_lost: false };
  const beat = { stand_in, stall_after_s: 300, silent_s: 0, inactive_s: 0, cpu_ms: 900, ...changes };
  const heartbeat = { beat, modified: 0, recorder };
  return judgeHealth({ file: { state: tracker.snapshot() }, modified: 0, heartbeat }, ageMs, true).health;
}

Deno.test("an old heartbeat leaves an idle, blocked or failed agent as it is, and a working one unknown", () => {
  assert.equal(health(`${START}[idle]\n`, HOUR), "idle");
  assert.equal(health(`${START}[wait] permission: Bash\n`, HOUR), "blocked");
  assert.equal(health(`${START}[error] result api_error: no credit\n`, HOUR), "failed");
  assert.equal(health(`${START}[think]\n`, HOUR), "unknown");
});

Deno.test("only an agent with hooks can be stalled", () => {
  const quiet = { silent_s: 400, inactive_s: 400 };
  assert.equal(health(`${START}[think]\n`, 1000, quiet), "stalled");
  assert.equal(health("", 1000, quiet), "unknown");
  assert.equal(health("", 1000), "unknown");
});

Deno.test("an agent that has gone from under its wrapper is no longer idle", () => {
  assert.equal(health(`${START}[idle]\n`, 1000, { inactive_s: 60, stand_in: { hooks_lost: true } }), "unknown");
});

Deno.test("an agent on another host that nothing watches does not keep its last health", () => {
  assert.equal(health(`${START}[idle]\n`, 1000, {}, "elsewhere"), "idle");
  assert.equal(health(`${START}[idle]\n`, HOUR, {}, "elsewhere"), "unknown");
});

Deno.test("a seat without hooks is not working on an old heartbeat", () => {
  assert.equal(health("", HOUR), "unknown");
});
