import assert from "node:assert/strict";
import { allRecordings } from "../../support/recordings.ts";
import { renderEvents, replay } from "../../support/replay.ts";
import { entriesOf } from "../../support/transcript.ts";

const transcribe = (format, events) => entriesOf(renderEvents(format, events).display, events);
const use = (id, input, name = "Bash") => ({
  type: "assistant",
  message: { content: [{ type: "tool_use", id, name, input }] },
});
const result = (id, content, is_error = false) => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id: id, content, is_error }] },
});

Deno.test("every call in every recording is found in its events, and every agent's tools have output", () => {
  const outputs = new Map();
  for (const { name, format, stdout } of allRecordings().filter(({ format }) => format !== "text")) {
    const { display, state } = replay(format, [stdout]);
    const { calls, unmatched } = entriesOf(display, stdout);
    assert.deepEqual([unmatched, calls.length], [[], state.counts.tools], name);
    for (const { summary, output } of calls.filter(({ status, output }) => status === "done" && output)) {
      if (/^(cat )?\S*README\.md$/.test(summary)) assert.match(output, /README|calc/, name);
    }
    const agent = name.split("/")[0];
    outputs.set(agent, `${outputs.get(agent) ?? ""}${calls.map(({ output }) => output).join()}`);
  }
  for (const [agent, text] of outputs) assert.match(text, /a \+ b|AttributeError/, agent);
});

Deno.test("calls of one tool that end out of order each keep their own output and status", () => {
  const { calls } = transcribe("claude-json", [
    ...[use("a", { command: "make" }), use("b", { command: "make" }), use("c", { command: "make" })],
    ...[result("b", "second", true), result("a", "first")],
  ]);
  assert.deepEqual(calls.map(({ status, output }) => [status, output]), [["done", "first"], ["failed", "second"], [
    "unfinished",
    null,
  ]]);
});

Deno.test("a resumed ACP session's past does not lend its output to the same command now", () => {
  const rpc = (more) => ({ jsonrpc: "2.0", ...more });
  const call = (toolCallId, rawOutput) =>
    rpc({
      method: "session/update",
      params: {
        update: {
          sessionUpdate: "tool_call",
          toolCallId,
          kind: "execute",
          title: "make",
          status: "completed",
          rawOutput,
        },
      },
    });
  const events = [
    rpc({ id: 0, result: { protocolVersion: 1 } }),
    call("old", "then"),
    rpc({ id: 1, result: { modes: {} } }),
    call("new", "now"),
  ];
  assert.equal(entriesOf("[tool] execute make\n[done] execute\n", events).calls[0].output, "now");
});

Deno.test("a very long output keeps its two ends, and no part of the words at the cut", () => {
  const lines = Array.from({ length: 100_000 }, (_, at) => `line-${at}-end`).join("\n");
  const [{ output }] = transcribe("claude-json", [use("a", { command: "seq" }), result("a", lines)]).calls;
  assert.match(output, /^line-0-end\n.*-end\n+\[1\.2 MiB left out\]\n+line-\d+-end\n.*line-99999-end$/s);
});

Deno.test("a prompt is whole though its line is cut", () => {
  const prompt = `First.\n\n${"More words. ".repeat(40)}Last.`;
  const line = `[note] prompt: ${prompt.replace("\n\n", " ").slice(0, 232)}...\n`;
  const events = [
    { hook_event_name: "UserPromptSubmit", prompt },
    { type: "event_msg", payload: { type: "user_message", message: prompt } },
    { type: "user", content: [{ text: prompt }] },
    { type: "user.message", data: { content: prompt } },
    { type: "prompt", properties: { text: prompt } },
    { type: "message_end", message: { role: "user", content: [{ type: "text", text: prompt }] } },
  ];
  for (const event of events) assert.equal(entriesOf(line, [event]).entries[0].text, prompt);
});
