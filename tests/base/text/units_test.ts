import assert from "node:assert/strict";
import { formatCost, formatDuration, formatTokens, plural, tildePath } from "../../../src/base/text/units.ts";

Deno.test("durations show their two largest units", () => {
  assert.equal(
    [-1, 42, 60, 192, 3599, 3720, 90_000].map(formatDuration).join(" "),
    "0s 42s 1m00s 3m12s 59m59s 1h02m 25h00m",
  );
});

Deno.test("token counts move to the next unit rather than reach a thousand", () => {
  const counts = [950, 1000, 12_400, 999_949, 999_950, 1_234_567, 2e9];
  assert.equal(counts.map(formatTokens).join(" "), "950 1k 12.4k 999.9k 1M 1.2M 2B");
});

Deno.test("a tiny cost does not read as free", () => {
  assert.equal([0, 0.0004, 0.123, 12].map(formatCost).join(" "), "$0.00 <$0.01 $0.12 $12.00");
});

Deno.test("only one of a thing is singular", () => {
  assert.deepEqual([plural(0, "tool"), plural(1, "tool"), plural(2, "retry", "retries")], [
    "0 tools",
    "1 tool",
    "2 retries",
  ]);
});

Deno.test("only the home directory itself becomes a tilde", () => {
  assert.equal(tildePath("/home/dev/x", "/home/dev/"), "~/x");
  assert.equal(tildePath("/home/dev", "/home/dev"), "~");
  assert.equal(tildePath("/home/devon/x", "/home/dev"), "/home/devon/x");
  assert.equal(tildePath("/srv", "/"), "/srv");
  assert.equal(tildePath("/srv", null), "/srv");
});
