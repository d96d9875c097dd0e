// Nothing here is timed: at these sizes a quadratic step would run for minutes or hours, and so hang the test.
import assert from "node:assert/strict";
import { Frame } from "../../src/monitor/ssh/frame.ts";
import { Presenter } from "../../src/ui/cards/presenter.ts";
import { createRenderer } from "../../src/agents/decode/create-renderer.ts";
import { displayWidth, wrap } from "../../src/base/text/width.ts";
import { activities, context } from "../ui/cards/samples.ts";
import { projectRoot, sandbox } from "../support/cli.ts";
import { bytesOf, renderEvents } from "../support/replay.ts";
import { assertNoControls, assertOnlyColours } from "./fuzz-mutate.ts";
import { CARRIERS, FILLERS, long, OPENERS, sql } from "./limits-shapes.ts";

const LENGTH = 400_000;

for (const [format, carry] of Object.entries(CARRIERS)) {
  Deno.test(`${format} gets through long lines of every awkward shape`, () => {
    for (const filler of FILLERS.filter((filler) => filler !== "\n")) {
      const renderer = createRenderer(format);
      const lines = carry(long(filler, LENGTH)).map((each) => typeof each === "string" ? each : JSON.stringify(each));
      assert.ok(renderer.push(bytesOf(`${lines.join("\n")}\n`)).length + renderer.end().length > 0);
      assert.equal(renderer.skipped, 0);
    }
  });
}

Deno.test("the pane and wrapping get through long lines of every awkward shape", () => {
  for (const filler of FILLERS) {
    const text = long(filler, filler === "\n" ? 20_000 : LENGTH);
    assertOnlyColours(new Presenter(context({ colour: true })).push(activities(`${text}\n`)));
  }
  assert.ok(wrap(long("漢 ", 4 * LENGTH), 80).every((row) => displayWidth(row) <= 80));
});

Deno.test("a long line may arrive one byte at a time", () => {
  const answer = "a".repeat(LENGTH / 2);
  const bytes = bytesOf(`${JSON.stringify({ type: "result", subtype: "success", num_turns: 1, result: answer })}\n`);
  for (const format of ["claude-json", "auto", "text"]) {
    const renderer = createRenderer(format);
    let shown = 0;
    for (let at = 0; at < bytes.length; at++) shown += renderer.push(bytes.subarray(at, at + 1)).length;
    assert.ok(format === "text" ? shown >= answer.length : renderer.answer === answer);
  }
  const frame = new Frame(LENGTH, "mark");
  for (const byte of bytesOf(`<mark\n${"\n".repeat(LENGTH / 2)}\n>mark\n`)) frame.push(Uint8Array.of(byte));
  assert.equal(frame.reply?.length, LENGTH / 2);
});

Deno.test("one event may close very many calls", () => {
  const ids = Array.from({ length: 100_000 }, (_, at) => `${at}`);
  const content = ids.map((tool_use_id) => ({ type: "tool_result", tool_use_id, is_error: true }));
  const tool_result_meta = ids.map((id) => ({ id, call_ended: "stopped_during_run" }));
  const { state } = renderEvents("claude-json", [{ type: "user", message: { content }, tool_result_meta }]);
  assert.equal(state.counts.warnings, ids.length);
});

Deno.test("SQL that would take for ever leaves the plan usable", () => {
  const nested = (wrapped: (inner: string) => string) => Array.from({ length: 60 }).reduce<string>(wrapped, "id");
  const { state, display } = renderEvents(
    "copilot-json",
    [
      `insert into todos (id, title) values ('a', 'aaaa')`,
      "update todos set title = title || title;".repeat(100),
      `update todos set status = 'done' where title like '${"%a".repeat(50)}%b'`,
      `update todos set status = 'done' where ${nested((inner) => `(${inner}) in ('x', 'y')`)}`,
      `update todos set id = ${nested((inner) => `case ${inner} when 'x' then 1 when 'y' then 2 else 'a' end`)}`,
      "/* ".repeat(80_000),
      `update todos set title = ${"(".repeat(100_000)}`,
      `update todos set status = 'in_progress' where title like 'A_%a%a'`,
    ].flatMap((query) => sql(query)),
  );
  assertNoControls(display);
  assert.deepEqual(state.todos.map(({ status }) => status), ["active"]);
  assert.match(state.last_warning!, /its SQL could not be followed/);
});

Deno.test("memory stops growing under endless ids and endless lines", async () => {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-check", "--v8-flags=--expose-gc", "tests/faults/limits-memory.ts"],
    cwd: projectRoot,
  }).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  const growth = Object.entries<number>(JSON.parse(new TextDecoder().decode(stdout)));
  assert.ok(growth.length > Object.keys(OPENERS).length);
  assert.deepEqual(growth.filter(([, bytes]) => bytes > 2 * 2 ** 20), []);
});

Deno.test("render lets go of each long line", { ignore: Deno.build.os !== "linux" }, async () => {
  await using box = sandbox();
  const render = box.spawn(["render", "claude-json"], { openStdin: true });
  const result = { type: "tool_result", tool_use_id: "t", content: "x y ".repeat(250_000) };
  const line = new TextEncoder().encode(`${JSON.stringify({ type: "user", message: { content: [result] } })}\n`);
  for (let count = 0; count < 200; count++) await render.write(line);
  const [, peakKb] = /VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${render.pid}/status`))!;
  assert.ok(Number(peakKb) < 120_000, `${peakKb} kB`);
});
