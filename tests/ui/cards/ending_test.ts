import assert from "node:assert/strict";
import { endingCard } from "../../../src/ui/cards/ending-card.ts";
import { NO_OUTCOME, type RunState } from "../../../src/model/state/run-state.ts";
import { screenOf } from "../../support/terminal.ts";
import { context, HOSTILE, stateAfter, WIDE } from "./samples.ts";

const RECORD = { dir: "/home/dev/runs/r1", events: "", display: "", state: "", log: "" };
const BUSY_RUN = `[todo] 2/2 done Fix it
[tool] Bash make
[error] Bash: refused
[usage] input=12000 output=400 cost_usd=0.123
[note] summary: all fixed
[run] result success (5ms, 2 turns, 1 denied)
[end] success exit 0 elapsed 192s
`;

function headline(state: RunState) {
  return endingCard(state, context({ width: 120 })).split("\n")[2];
}

Deno.test("a doubted success shows its plan, counts, tokens and cost, but not its claim or last error", () => {
  const state = stateAfter(BUSY_RUN, { task: "Fix the tests", record: RECORD });
  assert.deepEqual(endingCard(state, context({ width: 120 })).split("\n"), [
    "",
    "─".repeat(120),
    "! done, doubted · exit 0 · 3m12s · plan 1/2 done · 1 tool, 1 error · 1 denied · 12.4k tokens · $0.12",
    "  task    Fix the tests",
    "  doubt   1 of its requests was denied",
    "  record  ~/runs/r1",
    "─".repeat(120),
    "",
  ]);
});

Deno.test("each outcome has its mark, and an exit status that would mislead has a remark", () => {
  const expected = {
    "[end] failed exit 3": "✗ failed · exit 3",
    "[end] cancelled exit 130": "! cancelled · exit 130",
    "[run] result max_turns\n[end] error exit 0": "✗ failed · exit 0 (the harness reported an error)",
    "[run] result success\n[end] failed exit 1": "✗ failed · exit 1 (the agent reported success)",
    "[run] result success\n[end] success exit 143": "✓ done · exit 143 (stopped after its result)",
    "[end] exited exit 0": "· exited · exit 0 (the agent gave no verdict)",
    "[end] garbled": "? ended",
    "[run] result success": "? ended",
  };
  for (const [lines, start] of Object.entries(expected)) {
    assert.equal(headline(stateAfter(`${lines}\n`)), `${start} · 0s · 0 tools`);
  }
  assert.equal(headline(stateAfter("[end] exited exit 0\n", { format: "text" })), "· exited · exit 0 · 0s · 0 tools");
});

Deno.test("a failure shows its whole error in red, even in a narrow pane", async () => {
  const error = "The key was refused by the provider. Log in again and start the run once more.";
  const card = endingCard(stateAfter(`[error] ${error}\n[end] failed exit 1\n`), context({ width: 40, colour: true }));
  using screen = await screenOf(card, 40);
  assert.ok(screen.lines().join(" ").replace(/ +/g, " ").includes(`error ${error}`));
  assert.equal(screen.styleOf("once more").colour, 1);
});

Deno.test("an incomplete record is reported, even after a success", () => {
  const state = stateAfter(BUSY_RUN);
  assert.match(
    endingCard({ ...state, outcome: { ...state.outcome!, capture: "failed" } }, context()),
    /capture failed/,
  );
});

Deno.test("the ending fits the pane and loses none of its figures", async () => {
  const lines = BUSY_RUN.replace("all fixed", WIDE).replace("refused", WIDE).replace("success exit", "error exit");
  for (const width of [40, 80, 120]) {
    using screen = await screenOf(
      endingCard(stateAfter(lines, { task: WIDE }), context({ width, colour: true })),
      width,
    );
    assert.equal(screen.wrappedRows(), 0);
    assert.match(screen.lines().join("\n"), /reported an error.*3m12s.*1 denied.*12\.4k tokens.*\$0\.12/s);
  }
});

Deno.test("nothing in a state can control the terminal", () => {
  const state = {
    ...stateAfter("[end] failed exit 1\n", { task: HOSTILE, record: { ...RECORD, dir: HOSTILE } }),
    last_error: HOSTILE,
    outcome: { ...NO_OUTCOME, summary: HOSTILE },
  };
  assert.match(endingCard(state, context({ unicode: false })), /^[\n -~]+$/);
});
