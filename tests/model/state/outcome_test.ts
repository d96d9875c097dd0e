import assert from "node:assert/strict";
import { resultKind, settleOutcome } from "../../../src/model/state/outcome.ts";

Deno.test("an agent's word for its ending is sorted, however it is spelt", () => {
  assert.deepEqual(["EndTurn", "user_abort", "max_tokens"].map(resultKind), ["success", "cancelled", "error"]);
});

Deno.test("the outcome weighs who stopped the worker, whether its turn was open, its verdict and its status", () => {
  const table = [
    [0, "success", "person", false, "cancelled"],
    [0, "success", "limit", false, "failed"],
    [143, "success", "lingering", false, "success"],
    [1, "cancelled", null, false, "cancelled"],
    [1, "success", null, false, "failed"],
    [0, "success", null, false, "success"],
    [0, "error", null, false, "error"],
    [0, null, null, false, "exited"],
    [0, "success", null, true, "cancelled"],
    [3, "success", null, true, "failed"],
    [3, "success", "person", true, "cancelled"],
  ];
  for (const [exit, verdict, stoppedBy, turnOpen, outcome] of table) {
    const ending = { exit, verdict, stoppedBy, turnOpen };
    assert.equal(settleOutcome(ending), outcome, JSON.stringify(ending));
  }
});
