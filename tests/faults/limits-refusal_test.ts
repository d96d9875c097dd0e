import assert from "node:assert/strict";
import { readBoardFile } from "../../src/store/config/board-file.ts";
import { readRosterFile } from "../../src/store/config/roster-file.ts";
import { readUserJson } from "../../src/base/user-files/read.ts";
import { postAnswer } from "../../src/store/record/inbox.ts";
import { readState } from "../../src/store/record/status-files.ts";
import { sandbox } from "../support/cli.ts";
import { bytesOf, renderEvents, replay, stateOf } from "../support/replay.ts";
import { sql, update } from "./limits-shapes.ts";

const MIB = 2 ** 20;
const many = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, at) => make(at + 1));

Deno.test("a line over 64 MiB costs one warning, and the next is read", () => {
  const piece = bytesOf("a".repeat(MIB));
  const { lines } = replay("claude-json", [
    ...many(65, () => piece),
    bytesOf('\n{"type":"result","is_error":false,"result":"Over."}\n'),
  ]);
  assert.deepEqual(lines, [
    "[warn] skipped event near input line 1: the line is longer than 64 MiB",
    "Over.",
    "[run] result success",
  ]);
});

Deno.test("plans, stages, metrics and tag lines stop at their limits", () => {
  const { state } = renderEvents("acp-json", [update({ sessionUpdate: "plan", entries: many(501, String) })]);
  assert.equal(state.todos.length, 500);
  assert.equal(state.last_warning, "the plan has 501 items; the first 500 are tracked");
  const rows = renderEvents("copilot-json", sql(`insert into todos (id) values ${many(2001, (n) => `(${n})`)}`));
  assert.match(rows.state.last_warning!, /the plan may be out of date/);
  const past = stateOf(`[todo] 1/501 done a\n[stage] 1/201 a\n[step] ${"a".repeat(16_384)}\n`);
  assert.deepEqual([past.todos, past.stage, past.step], [[], null, null]);
  assert.equal(Object.keys(stateOf(many(33, (n) => `[metric] m${n}=1\n`).join("")).metrics).length, 32);
});

Deno.test("a Claude request nested too deeply is refused, so that the agent does not wait for ever", async () => {
  await using box = sandbox();
  const input = `${'{"0":'.repeat(50_000)}1${"}".repeat(50_000)}`;
  box.write(
    "ask",
    `{"type":"control_request","request_id":"a","request":{"subtype":"can_use_tool","input":${input}}}\n`,
  );
  box.script("claude", "read -r task; cat ask; head -n 1 > reply");
  await box.run(["run", "--agent", "claude", "--permission", "ask", "task"]);
  assert.match(JSON.parse(box.read("reply")).response.error, /more than 200 levels/);
});

Deno.test("a file past a limit is refused, with the limit or the cause", async () => {
  await using box = sandbox();
  const file = (text: string) => box.write("file.json", text);
  const names = (count: number) => many(count, (n) => ({ name: `n${n}`, agent: "claude" }));
  assert.throws(() => readUserJson(file(`{}${" ".repeat(MIB)}`)), /larger than 1 MiB/);
  assert.throws(() => readUserJson(file("[".repeat(500_000))), /nested too deeply/);
  assert.equal(readBoardFile(file(JSON.stringify({ machines: names(200) })))?.length, 200);
  assert.throws(() => readBoardFile(file(JSON.stringify({ machines: names(201) }))), /more than 200 entries/);
  assert.equal(readRosterFile(file(JSON.stringify({ seats: names(500) })))?.length, 500);
  assert.throws(() => readRosterFile(file(JSON.stringify({ seats: names(501) }))), /more than 500 entries/);
  Deno.truncateSync(box.write("state.json", ""), 64 * MIB + 1);
  assert.equal(readState(box.dir).problem, "is larger than 64 MiB");
  assert.throws(() => postAnswer(box.dir, "r1", { how: "reply", text: "a".repeat(MIB) }), /larger than 1 MiB/);
  assert.ok(postAnswer(box.dir, "r1", { how: "reply", text: "a" }));
});

Deno.test("a task that is endless, or in an unknown encoding, is refused before anything starts", async () => {
  await using box = sandbox();
  const latin1 = box.write("task.txt", Uint8Array.of(0x63, 0x61, 0x66, 0xe9));
  for (const [file, cause] of [["/dev/zero", /larger than 8 MiB/], [latin1, /not UTF-8 text/]] as const) {
    const { code, stderr } = await box.run(["run", "--id", "r", "--task-file", file, "--format", "text", "--", "true"]);
    assert.equal(code, 2);
    assert.match(stderr, cause);
    assert.throws(() => Deno.statSync(box.record("r")), Deno.errors.NotFound);
  }
});

Deno.test("a state file nested too deeply to print is rebuilt", async () => {
  await using box = sandbox();
  box.write(box.record("r", "state.json"), `${'{"0":'.repeat(50_000)}1${"}".repeat(50_000)}`);
  const { code, stdout, stderr } = await box.run(["state", "r"]);
  assert.deepEqual([code, JSON.parse(stdout).id], [0, "r"]);
  assert.match(stderr, /damaged/);
});
