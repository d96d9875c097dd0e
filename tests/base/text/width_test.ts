import assert from "node:assert/strict";
import fc from "fast-check";
import * as width from "../../../src/base/text/width.ts";

const FAMILY = "👨‍👩‍👧";
const WIDTHS = {
  "a": 1,
  "漢": 2,
  "한": 2,
  "\u1112\u1161\u11ab": 2,
  "ｱ": 1,
  "e\u0301": 1,
  "✓": 1,
  "🎉": 2,
  "👍🏽": 2,
  "🇯🇵": 2,
  "❤\ufe0f": 2,
  "1\ufe0f\u20e3": 2,
  [FAMILY]: 2,
  "\u200b": 0,
};

Deno.test("each grapheme has its width, and colour has none", () => {
  for (const [text, columns] of Object.entries(WIDTHS)) assert.equal(width.displayWidth(text), columns, text);
  assert.equal(width.displayWidth("\x1b[1;36m漢a\x1b[0m"), 3);
});

Deno.test("clipping keeps graphemes whole and closes a colour that it cuts", () => {
  assert.equal(width.sliceColumns(`a${FAMILY}b`, 2), "a");
  assert.equal(width.sliceColumns(`a${FAMILY}b`, 3), `a${FAMILY}`);
  assert.equal(width.sliceColumns("\x1b[31mredder\x1b[0m", 3), "\x1b[31mred\x1b[0m");
});

Deno.test("shortened text is clean, on one line, and marked only when something is missing", () => {
  assert.equal(width.fitLine(" one\n\x1b[31mtwo ", 7, "…"), "one two");
  assert.equal(width.fitLine("one two three", 7, "..."), "one...");
  assert.equal(width.fitLineEnd("/srv/漢字/app", 8, "…"), "…字/app");
});

Deno.test("padding counts columns", () => {
  assert.deepEqual([width.padEnd("漢", 3), width.padStart("漢", 3), width.padEnd("long", 2)], ["漢 ", " 漢", "long"]);
});

Deno.test("wrapping prefers spaces and breaks a word only when it must", () => {
  assert.deepEqual(width.wrap("one two three unbreakable", 7), ["one two", "three", "unbreak", "able"]);
});

Deno.test("a full last row is recognised across wide characters and tabs", () => {
  const full = ["", "123456789", "1234567890", "123456789漢12345678", "\t12"].map((text) =>
    width.fillsLastRow(text, 10)
  );
  assert.deepEqual(full, [false, false, true, true, true]);
});

Deno.test("whatever the text, fitted text fits and wrapping loses nothing", () => {
  const texts = fc.array(fc.constantFrom(" ", ...Object.keys(WIDTHS)), { maxLength: 30 }).map((all) => all.join(""));
  const fits = fc.property(texts, fc.integer({ min: 2, max: 20 }), (text, columns) => {
    const lines = width.wrap(text, columns);
    const cut = [
      width.sliceColumns(text, columns),
      width.fitLine(text, columns, "..."),
      width.fitLineEnd(text, columns, "…"),
    ];
    for (const line of [...lines, ...cut]) assert.ok(width.displayWidth(line) <= columns);
    assert.equal(lines.join("").replaceAll(" ", ""), text.replaceAll(" ", ""));
  });
  fc.assert(fits, { seed: 1, numRuns: 200 });
});
