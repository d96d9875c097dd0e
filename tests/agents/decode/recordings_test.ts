// Holds every recording to its truth.json. An exception must name the figure, what the stream gives and why.
import assert from "node:assert/strict";
import fc from "fast-check";
import { settleOutcome } from "../../../src/model/state/outcome.ts";
import { allRecordings } from "../../support/recordings.ts";
import { cutUp, replay } from "../../support/replay.ts";

const OUTCOMES = { success: "success", error: "failed", failed: "failed", cancelled: "cancelled" };

function expectedOf(truth) {
  // One family of truth files counts plan updates among the tool calls, the other apart.
  const planCallsIncluded = "mock_scenario" in truth;
  return {
    outcome: truth.succeeded ? "success" : truth.outcome === "cancelled" ? "cancelled" : "failed",
    tools: truth.tool_calls - (planCallsIncluded ? truth.plan_tool_calls : 0) + (truth.subagent_tool_calls ?? 0),
    failed_tools: truth.failed_tool_calls,
    plan_length: truth.plan_length,
    plan_done: truth.plan_done,
    answer: truth.final_answer,
  };
}

function seenIn({ state, activities, renderer }, truth, signalled) {
  const outcome = settleOutcome({
    exit: truth.exit_code ?? 130,
    verdict: state.result?.kind ?? null,
    stoppedBy: signalled ? "person" : null,
  });
  return {
    outcome: OUTCOMES[outcome] ?? outcome,
    tools: state.counts.tools,
    failed_tools: activities.filter((each) => each.kind === "error" && /^[^\s:]+: /.test(each.text)).length,
    plan_length: state.todo_counts.total,
    plan_done: state.todo_counts.done,
    answer: renderer.answer,
  };
}

for (const { name, format, stdout, truth, exceptions } of allRecordings().filter(({ format }) => format !== "text")) {
  Deno.test(`${name} gives its truth, however it is cut up`, () => {
    const whole = replay(format, [stdout]);
    // Only the sender of a signal knows of it; in a real run that is the recorder.
    const signalled = /\/sig(int|term)/.test(name) && !truth.succeeded;
    const expected = expectedOf(truth);
    for (const [figure, { seen, why }] of Object.entries(exceptions)) {
      assert.ok(why?.length > 20, `the exception for ${figure} needs a reason`);
      assert.notDeepEqual(seen, expected[figure], `the exception for ${figure} is not needed`);
      expected[figure] = seen;
    }
    assert.deepEqual(seenIn(whole, truth, signalled), expected);
    if (signalled && !exceptions.answer) assert.notEqual(seenIn(whole, truth, false).outcome, "success");
    assert.doesNotMatch(whole.display, /^\[note\] unhandled/m);
    assert.doesNotMatch(whole.display, /[\x00-\x08\x0b-\x1f\x7f-\x9f]/);
    assert.equal(whole.renderer.skipped, 0);
    if (whole.renderer.answer !== null && !/[\x1b[]/.test(whole.renderer.answer)) {
      assert.equal(whole.display.split(`${whole.renderer.answer.trim()}\n`).length, 2, "the answer is shown once");
    }

    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1, maxLength: 9 }), (sizes) => {
        const pieces = replay(format, cutUp(stdout, sizes));
        assert.equal(pieces.display, whole.display);
        assert.equal(pieces.renderer.answer, whole.renderer.answer);
      }),
      { seed: 1, numRuns: 5, examples: stdout.length < 10_000 ? [[[1]]] : [] },
    );
  });
}
