import assert from "node:assert/strict";
import fc from "fast-check";
import { encode } from "../../../src/model/activity/encode.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";
import { planFromTool, planStatus } from "../../../src/agents/narrator/plan.ts";
import { toolArg, toolDetail, toolName } from "../../../src/agents/narrator/short-text.ts";

function told(tell) {
  const out = new Narrator("a");
  tell(out);
  out.finish();
  return encode(out.take());
}

Deno.test("deltas give the same lines as the whole message", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("a", "\n", "\n\n", " ", "\r\n", "[done]", "[stage] 1/2")), (pieces) => {
      assert.equal(
        told((out) => pieces.forEach((piece) => out.sayMore(piece))),
        told((out) => out.say(pieces.join(""))),
      );
    }),
    { seed: 5, numRuns: 2000 },
  );
});

Deno.test("reasoning is marked where it starts and where an answer follows it", () => {
  const lines = told((out) => {
    out.thinkMore("Hm");
    out.thinkMore("m\n[metric] a=1");
    out.say("Yes\n\n\n");
    out.say(" \n");
    out.think("More");
    out.note("n");
    out.say("Done");
  });
  assert.equal(lines, "[think]\nHmm\n [metric] a=1\n[say]\nYes\n[think]\nMore\n[note] n\nDone\n");
});

Deno.test("a plan tells only what changed", () => {
  const out = new Narrator("a");
  const plan = (...texts) => (out.plan(texts.map((text) => ({ text, status: "pending" }))), encode(out.take()));
  assert.equal(plan("a"), "[todo] 1/1 pending a\n");
  assert.equal(plan("a", "b"), "[todo] 2/2 pending b\n");
  assert.equal(plan("a", "c"), "[todo] 2/2 pending c\n");
  assert.equal(plan(), "");
  assert.equal(plan("a"), "[todo] 1/1 pending a\n");
  assert.match(plan(...Array(501).fill("x")), /500\/500 pending x\n\[warn\] the plan has 501 items/);
});

Deno.test("plan statuses are read in any spelling", () => {
  const words = [
    "inProgress",
    "TODO_STATUS_IN_PROGRESS",
    "Completed",
    "skipped",
    "not_started",
    "inactive",
    "incomplete",
  ];
  assert.deepEqual(words.map(planStatus), ["active", "active", "done", "dropped", "pending", "pending", "pending"]);
  assert.deepEqual(planFromTool("update_plan", { plan: ["a", {}] }), [{ text: "a", status: "pending" }]);
  assert.equal(planFromTool("bash", { items: ["a"] }), null);
});

Deno.test("tools are put in a few words", () => {
  assert.equal(toolName("mcp: my tool"), "mcp__my_tool");
  assert.equal(toolArg({ command: "ls", file_path: "/p/a.ts" }, "/p"), "a.ts");
  assert.equal(toolArg({ path: `/${"d".repeat(100)}/a.ts` }), `...${"d".repeat(72)}/a.ts`);
  assert.equal(toolArg({ n: 1 }), '{"n":1}');
  assert.equal(toolArg(null), "");
  assert.equal(toolDetail([{ type: "text", text: "a" }, { type: "image" }, { type: "other" }]), "a [image] other");
  assert.equal(toolDetail({ output: "", error: { message: "why" } }), "why");
});

Deno.test("an agent's note or error cannot pose as a summary or a verdict", () => {
  assert.equal(
    told((out) => (out.note("plan removed"), out.error("result x"))),
    '[note] "plan removed"\n[error] "result x"\n',
  );
});
