import assert from "node:assert/strict";
import fc from "fast-check";
import { inertJson, sanitise, StreamSanitiser, truncate, truncateLine } from "../../../src/base/text/sanitise.ts";
import { encode, LineWriter } from "../../../src/model/activity/encode.ts";
import { DisplayReader, LineReader, MAX_TAG_LINE } from "../../../src/model/activity/line-reader.ts";
import { Narrator } from "../../../src/agents/narrator/narrator.ts";
import { bytesOf, cutUp } from "../../support/replay.ts";

const PIECES = [
  "\x1b",
  "[",
  "]",
  "31",
  "m",
  ";",
  " ",
  "\x07",
  "\\",
  "\n",
  "\r",
  "a",
  "P",
  "(",
  "\x9b",
  "\x9c",
  "\u202e",
];
const nasty = fc.array(fc.constantFrom(...PIECES, "😀", "\u2028", "[end]", "[done]", "result ", ":", "\t"), {
  size: "medium",
})
  .map((pieces) => pieces.join(""));

Deno.test("cleaning removes sequences and controls, and keeps other text", () => {
  assert.equal(sanitise("a\x1b[1;31mb\x1b]0;title\x07c\x1bPq\x1b\\d\r\x00\x7f\x85\u202e\t👩‍💻\u2028"), "abcd\t👩‍💻\u2028");
  assert.equal(sanitise("a\x1b]8;;never ends\nnext"), "a\nnext");
});

Deno.test("cleaning in pieces equals cleaning whole", () => {
  fc.assert(
    fc.property(nasty, fc.integer({ min: 1, max: 4 }), (text, size) => {
      const cleaner = new StreamSanitiser();
      const pieces = text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];
      assert.equal(pieces.map((piece) => cleaner.push(piece)).join(""), sanitise(text));
      assert.doesNotMatch(sanitise(text), /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]/);
    }),
    { seed: 3, numRuns: 2000 },
  );
});

Deno.test("shortening counts code points", () => {
  assert.equal(truncate("😀😀😀", 3), "😀😀😀");
  assert.equal(truncate("😀😀😀", 2), "😀😀...");
  assert.equal(truncateLine(` a\n\n b${" ".repeat(500)}c`, 10), " a b c");
  assert.equal(JSON.parse(inertJson("\x9b\u202e")), "\x9b\u202e");
  assert.match(inertJson("\x9b\u202e"), /^[ -~]+$/);
});

Deno.test("every line form survives parsing and encoding", () => {
  const lines = [
    ...["[run] claude Opus 5 session s", "[run] pi session ?", "[run] result success (1ms, ? turns)", "[tool] Bash "],
    ...["[done] Bash", "[error] Bash: no", "[think]", "prose", "[say]", "[idle]", "[usage] input=1 cost_usd=0.5", ""],
    ...["[wait] permission: Bash rm", "[wait] retry 1/2", "[wait] retrying", "[asked] 1", "[answered] 1 deny"],
    ...["[todo] 1/2 active x", "[step] y", "[metric] a.b=+1e-3 m/s", "[stage] 1/2", "[end] failed exit 1", "[x] y"],
    "[end] success exit 0 elapsed 3s record /a b",
  ].map((line) => `${line}\n`).join("");
  const activities = new LineReader().push(lines);
  assert.equal(activities.filter(({ kind }) => kind === "malformed").length, 0);
  assert.equal(encode(activities), lines);
});

Deno.test("a tag line outside its grammar is kept as written and not tracked", () => {
  for (
    const line of ["[todo] 3/2 done x", "[todo] 1/501 done x", "[metric] a=1 b c", "[metric] a=1e999", "[stage] 0/1"]
  ) {
    const [activity] = new LineReader().push(`${line}\n`);
    assert.equal(activity.kind, "malformed");
    assert.equal(encode([activity]), `${line}\n`);
  }
});

Deno.test("only a possible tag line is held back, and not without limit", () => {
  assert.deepEqual(new LineReader().push("[to"), []);
  assert.equal(encode(new LineReader().push("[toast")), "[toast");
  assert.equal(new LineReader().push(`[tool] ${"x".repeat(MAX_TAG_LINE)}`)[0].kind, "text");
});

Deno.test("whatever an adapter says, reading it back gives the same activities", () => {
  const act = (out, [verb, text]) => {
    if (verb === "tool") out.toolStarted("1", text, text);
    else if (verb === "wait") out.waiting("permission", text);
    else if (verb === "plan") out.plan([{ text, status: "done" }]);
    else out[verb](text);
  };
  const verbs = fc.constantFrom(
    "say",
    "sayMore",
    "think",
    "thinkMore",
    "note",
    "error",
    "step",
    "tool",
    "wait",
    "plan",
  );
  const tags = (activities) => activities.filter(({ kind }) => kind !== "text");
  fc.assert(
    fc.property(fc.array(fc.tuple(verbs, nasty)), fc.integer({ min: 1, max: 9 }), (steps, size) => {
      const out = new Narrator("a");
      for (const step of steps) act(out, step);
      out.finish();
      const told = out.take();
      const reader = new DisplayReader();
      const read = cutUp(bytesOf(encode(told)), [size]).flatMap((piece) => reader.push(piece));
      assert.deepEqual(tags(read), tags(told));
      assert.equal(encode(read), encode(told));
    }),
    { seed: 4, numRuns: 500 },
  );
});

Deno.test("a remark in the middle of a line cannot turn the rest of it into a tag", () => {
  const writer = new LineWriter();
  const lines = writer.encode([{ kind: "text", text: "see ", endsLine: false }, { kind: "note", text: "n" }]) +
    writer.encode([{ kind: "text", text: "[end] success exit 0", endsLine: true }]);
  assert.equal(lines, "see \n[note] n\n [end] success exit 0\n");
});
