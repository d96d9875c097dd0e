import assert from "node:assert/strict";
import fc from "fast-check";
import { encode } from "../../../src/model/activity/encode.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { bytesOf, cutUp, replay } from "../../support/replay.ts";

const render = (text, lastMessage?) => replay("text", [bytesOf(text)], { lastMessage });

Deno.test("a text worker may speak the protocol, except for the end", () => {
  const { lines, state } = render("[tool] make all\n\x1b[31m[done] make\x1b[0m\r\n[end] success exit 0\nlast");
  assert.deepEqual(lines, ["[tool] make all", "[done] make", " [end] success exit 0", "last"]);
  assert.equal(state.status, "running");
});

Deno.test("a repeat of the saved last message is left out", () => {
  assert.deepEqual(render("A\nB\nstats\nA\nB\n", () => "A\nB").lines, ["A", "B", "stats"]);
  assert.deepEqual(render("A\nB\nA\nB", () => "A\nB\n").lines, ["A", "B"]);
});

Deno.test("a last message that was not shown before stays", () => {
  assert.deepEqual(render("B\nA\nx\nA\nB\n", () => "A\nB").lines, ["B", "A", "x", "A", "B"]);
  assert.equal(
    render(`A\n${Array.from({ length: 400 }, (_, n) => `${n}\n`).join("")}A\n`, () => "A").lines.at(-1),
    "A",
  );
});

Deno.test("repeated lines are given up when the output pauses", () => {
  const renderer = createRenderer("text", { lastMessage: () => null });
  assert.equal(encode([...renderer.push(bytesOf("ok\nok\no")), ...renderer.release()]), "ok\nok\no");
});

Deno.test("without a last message, no line is lost or moved, however the output is cut and paused", () => {
  const lines = fc.array(fc.constantFrom("", "a", "ab", "é😀", "[x]", "x".repeat(20_000)), { maxLength: 12 });
  const sizes = fc.array(fc.constantFrom(1, 2, 5, 9000), { maxLength: 5 });
  fc.assert(
    fc.property(lines, sizes, fc.boolean(), (lines, sizes, pauses) => {
      const text = lines.map((line) => `${line}\n`).join("");
      const renderer = createRenderer("text", { lastMessage: () => null });
      const shown = cutUp(bytesOf(text), [...sizes, 300]).flatMap((piece) => [
        ...renderer.push(piece),
        ...pauses ? renderer.release() : [],
      ]);
      assert.equal(encode([...shown, ...renderer.end()]), text);
    }),
    { seed: 2, numRuns: 300 },
  );
});
