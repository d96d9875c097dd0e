import assert from "node:assert/strict";
import { encodeLines, parseLines, present, record, render, track } from "../src/mod.ts";
import { STREAMS } from "./support/recordings.ts";

const plan = async () => (await Deno.open(`${STREAMS}/claude/plan.jsonl`)).readable.pipeThrough(render("claude-json"));

Deno.test("the streams pipe into one another, also by way of lines", async () => {
  const viaLines = (await plan()).pipeThrough(encodeLines()).pipeThrough(new TextEncoderStream()).pipeThrough(
    parseLines(),
  );
  const pane = (await Array.fromAsync(viaLines.pipeThrough(present()))).join("");
  assert.match(pane, /\+- \+ Edit/);
  assert.equal(pane, (await Array.fromAsync((await plan()).pipeThrough(present()))).join(""));
  const states = await Array.fromAsync((await plan()).pipeThrough(track({ identity: { id: "x" } })));
  assert.deepEqual([states.at(-1).id, states.at(-1).todo_counts.done], ["x", 3]);
});

Deno.test("a program can record a worker", async () => {
  const dir = Deno.makeTempDirSync();
  const { ended } = record({ agent: "claude", dir, command: ["cat", `${STREAMS}/claude/plan.jsonl`] });
  assert.equal((await ended).outcome.kind, "success");
  assert.equal(Deno.readTextFileSync(`${dir}/capture`), "0\n");
  Deno.removeSync(dir, { recursive: true });
});

Deno.test("a missing worker is a failed run, and the demo is refused rather than starting the caller again", async () => {
  const dir = Deno.makeTempDirSync();
  assert.throws(() => record({ agent: "demo", dir }), /needs the agent-stream program/);
  const { outcome } = await record({ format: "text", dir, command: ["no-such-worker"] }).ended;
  assert.deepEqual([outcome.kind, outcome.exit], ["failed", 127]);
  Deno.removeSync(dir, { recursive: true });
});
