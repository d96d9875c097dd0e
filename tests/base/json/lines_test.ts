import assert from "node:assert/strict";
import fc from "fast-check";
import { LineSplitter, MAX_LINE_BYTES } from "../../../src/base/json/lines.ts";

/** Feeds the text through one buffer that is overwritten after each read, as a worker's output is. */
function split(text: string, readBytes: number): string[] {
  const lines: string[] = [];
  const splitter = new LineSplitter({ line: (line) => lines.push(line), tooLong: () => lines.push("(too long)") });
  const bytes = new TextEncoder().encode(text);
  const buffer = new Uint8Array(readBytes);
  for (let at = 0; at < bytes.length; at += readBytes) {
    const read = bytes.subarray(at, at + readBytes);
    buffer.set(read);
    splitter.push(buffer.subarray(0, read.length));
    buffer.fill(0);
  }
  splitter.end();
  return lines;
}

Deno.test("lines come out the same however the reads cut them", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "\r", "é", "\u2028", "😀"), maxLength: 200, size: "max" });
  fc.assert(fc.property(fc.array(line), fc.integer({ min: 1, max: 300 }), (lines, readBytes) => {
    assert.deepEqual(split([...lines, "last"].join("\n"), readBytes), [...lines, "last"]);
  }));
});

Deno.test("a line at the limit is whole, and one past it costs only itself", () => {
  const longest = "x".repeat(MAX_LINE_BYTES);
  const lines = split(`${longest}\n${longest}y\nnext\n`, 65_521);
  assert.ok(lines[0] === longest);
  assert.deepEqual(lines.slice(1), ["(too long)", "next"]);
});
