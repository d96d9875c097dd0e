import assert from "node:assert/strict";
import { FORMATS } from "../../../src/agents/registry.ts";
import { encode } from "../../../src/model/activity/encode.ts";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { concat } from "../../../src/base/json/lines.ts";
import { allRecordings } from "../../support/recordings.ts";
import { bytesOf, cutUp, replay } from "../../support/replay.ts";

const recordings = allRecordings();
const json = recordings.filter(({ format, stdout }) => format !== "text" && stdout.length > 0);
const plans = json.filter(({ name }) => /\/plan(\.composed)?$/.test(name));

Deno.test("every agent has recordings, one of them called plan", () => {
  const missing = FORMATS.filter((format) => format !== "text" && !plans.some((plan) => plan.format === format));
  assert.deepEqual(missing, [], 'see "Testing a new agent" in docs/development.md');
});

Deno.test("every recording is detected, and reads as it does in its own format", () => {
  for (const { name, format, stdout } of json) {
    assert.equal(replay("auto", cutUp(stdout, [1, 2, 3000])).display, replay(format, [stdout]).display, name);
  }
});

Deno.test("a banner before the events is shown and does not spoil detection", () => {
  for (const { name, format, stdout } of plans) {
    const { display } = replay("auto", [concat([bytesOf("Loaded cached credentials.\n[dotenv] {ok}\n"), stdout])]);
    assert.equal(display, `Loaded cached credentials.\n[dotenv] {ok}\n${replay(format, [stdout]).display}`, name);
  }
});

Deno.test("a stream in the wrong format gets one message that names the right one", () => {
  for (const { name, format, stdout } of plans) {
    for (const wrong of FORMATS.filter((each) => each !== format)) {
      const { lines, state } = replay(wrong, [stdout]);
      const warnings = lines.filter((line) => /^\[warn\] (this|skipped)|^\[note\] unhandled/.test(line));
      assert.equal(warnings.length, 1, `${name} as ${wrong}: ${warnings}`);
      assert.ok(warnings[0].includes(`looks like ${format}, not ${wrong}`));
      if (wrong !== "text") assert.equal(state.result.kind, "success");
    }
  }
});

Deno.test("plain text is detected, and shown as it arrives", () => {
  for (const format of ["auto", "codex-json", "opencode-json"]) {
    assert.equal(encode(createRenderer(format).push(bytesOf("Working on"))), "Working on");
    assert.deepEqual(replay(format, [bytesOf('Answer:\n{"a": 1}\n[tool] x y\n[')]).lines, [
      "Answer:",
      '{"a": 1}',
      "[tool] x y",
      "[",
      ...format === "auto" ? [] : [
        `[warn] not confirmed: this looks like plain text, not ${format}: ask the agent for JSON, or use --format text`,
      ],
    ]);
  }
  assert.match(replay("claude-json", [bytesOf("a\n")]).lines.at(-1), /plain text, not claude-json.*--format text/);
});

Deno.test("JSON that no agent wrote is shown as text, with one warning", () => {
  const { lines } = replay("auto", [bytesOf('{"level":"info"}\n'.repeat(30))]);
  assert.deepEqual([lines.length, lines[1]], [31, '{"level":"info"}']);
  assert.match(lines[0], /^\[warn\] .*no format/);
});

Deno.test("plain Codex and OpenCode output shows its answer once", () => {
  const plain = recordings.filter(({ format, truth }) => format === "text" && truth.final_answer);
  assert.ok(plain.length > 5);
  for (const { name, stdout, stderr, truth } of plain) {
    if (/\x1b|\[done\]/.test(truth.final_answer)) continue;
    const { display } = replay("text", cutUp(concat([stderr, stdout]), [7]));
    assert.equal(display.split(`${truth.final_answer.trim()}\n`).length, 2, name);
  }
});
