import assert from "node:assert/strict";
import { findLimit } from "../../src/agents/narrator/limit-text.ts";
import { chooseNextTry } from "../../src/recorder/headless/limit-waiter.ts";
import { renderEvents, stateOf } from "../support/replay.ts";

const limitOf = (agent, ...events) => stateOf(renderEvents(`${agent}-json`, events).display).limit;
const UNKNOWN = { resets_at: null };

Deno.test("each agent's limit is recognised in its stream", () => {
  const info = (status) => ({ type: "rate_limit_event", rate_limit_info: { status, resetsAt: 1798217912 } });
  const result = (more) => ({ type: "result", subtype: "success", is_error: true, result: "No.", ...more });
  assert.deepEqual(limitOf("claude", info("rejected"), result({ api_error_status: 429 })), {
    resets_at: "2026-12-25T16:58:32Z",
  });
  assert.deepEqual(limitOf("claude", info("allowed"), result({ api_error_type: "rate_limit_error" })), UNKNOWN);
  assert.equal(limitOf("claude", info("rejected"), result({ api_error_status: 401 })), null);
  assert.equal(limitOf("claude", info("rejected"), result({ is_error: false, result: "Added a rate limit." })), null);
  const message = `You’ve hit your usage limit. ${"Upgrade. ".repeat(30)}Or try again at Jan 2nd, 2030 4:58 PM.`;
  const { resets_at } = limitOf("codex", { type: "turn.failed", error: { message } });
  assert.equal(Date.parse(resets_at), new Date(2030, 0, 2, 16, 59).getTime());
  const fault = { type: "session.error", data: { errorType: "rate_limit", statusCode: 429, message: "Sorry." } };
  assert.deepEqual(limitOf("copilot", fault, { type: "result", exitCode: 1 }), UNKNOWN);
  assert.deepEqual(limitOf("pi", { type: "auto_retry_end", success: false, finalError: "429 Slow down" }), UNKNOWN);
  const error = { name: "APIError", data: { statusCode: 429, message: "Slow down" } };
  assert.deepEqual(limitOf("opencode", { type: "error", sessionID: "s", error }), UNKNOWN);
});

Deno.test("a reset is read from a clock time, a zone or a delay, and other errors are no limit", () => {
  const now = Date.UTC(2026, 11, 25, 22);
  const reset = (text) => findLimit(text, now)!.resetsMs;
  assert.equal(reset("You've hit your session limit · resets 1am (Europe/Paris)"), Date.UTC(2026, 11, 26, 0, 1));
  assert.equal(reset("You've hit your limit · resets Jan 2, 12:30pm (UTC)"), Date.UTC(2027, 0, 2, 12, 31));
  assert.equal(reset("You've hit your limit · resets 1am (No/Where)"), null);
  assert.equal(reset("Your quota will reset after 1h2m3s."), now + 3_723_000);
  assert.equal(reset("Rate limit reached. Try again in 20 minutes."), now + 1_200_000);
  for (const other of ["syntax error at line 429", "429 insufficient_quota", "500 Overloaded"]) {
    assert.equal(findLimit(other), null, other);
  }
});

Deno.test("with no reset ahead the pause doubles up to half an hour, and ends with the time allowed", () => {
  assert.deepEqual([0, 1, 2, 9].map((n) => chooseNextTry(null, n, Infinity, 0)! / 60_000), [1, 2, 4, 30]);
  assert.equal(chooseNextTry(5, 0, Infinity, 10), 60_010);
  assert.equal(chooseNextTry(null, 0, 500, 0), 500);
  assert.equal(chooseNextTry(null, 0, 0, 0), null);
});
