import assert from "node:assert/strict";
import { createRenderer } from "../../../src/agents/decode/create-renderer.ts";
import { bytesOf, renderEvents } from "../../support/replay.ts";

const copilot = (type, data) => ({ type, data });
const copilotEnds = (type, data) => [
  copilot("assistant.message", { content: "Hi." }),
  copilot(type, data),
  { type: "result", sessionId: "s", exitCode: 0 },
];
const piStops = {
  type: "message_end",
  message: { role: "assistant", stopReason: "novel", content: [{ type: "text", text: "Hi." }] },
};
const opencode = (type, part) => ({ type, sessionID: "s", part });

Deno.test("an ending that an adapter does not know is unconfirmed, and quoted", () => {
  for (
    const [agent, events] of [
      ["copilot", copilotEnds("abort", { reason: "novel" })],
      ["copilot", copilotEnds("session.autopilot_stopped", { reason: "novel" })],
      ["copilot", copilotEnds("session.task_complete", { outcome: "novel" })],
      ["copilot", copilotEnds("session.completion_receipt", { stopReason: "novel" })],
      ["copilot", copilotEnds("assistant.usage", { finishReason: "novel" })],
      ["gemini", [{ type: "message", role: "assistant", content: "Hi." }, { type: "result", status: "novel" }]],
      ["pi", [piStops, { type: "agent_end" }]],
      ["pi", [piStops, { type: "agent_end" }, { type: "agent_settled" }]],
      ["opencode", [opencode("text", { text: "Hi." }), opencode("step_finish", { reason: "novel" })]],
    ]
  ) {
    const { display, renderer } = renderEvents(`${agent}-json`, events);
    assert.equal(display.match(/not confirmed: it ended with "novel"/g)?.length, 1, `${agent}: ${display}`);
    assert.equal(renderer.answer, null);
  }
});

function progressOf(agent, events) {
  const renderer = createRenderer(`${agent}-json`, {});
  return events.map((event) => {
    renderer.push(bytesOf(`${JSON.stringify(event)}\n`));
    return renderer.takeProgress();
  });
}

Deno.test("a call's new output is work, and a repeat or a ticking clock is not", () => {
  for (
    const [agent, update] of [
      ["copilot", (text) => copilot("tool.execution_partial_result", { toolCallId: "c", partialOutput: text })],
      ["copilot", (text) => copilot("tool.execution_progress", { toolCallId: "c", progressMessage: text })],
      [
        "codex",
        (text) => ({ type: "item.updated", item: { id: "c", type: "command_execution", aggregated_output: text } }),
      ],
      [
        "pi",
        (text) => ({ type: "tool_execution_update", toolCallId: "c", partialResult: { text, elapsedMs: text.length } }),
      ],
    ]
  ) {
    const texts = ["1 of 9 (9s)", "1 of 9 (9s)", "1 of 9 (1m 10s)", "2 of 9 (1m 11s)"];
    assert.deepEqual(progressOf(agent, texts.map(update)), [true, false, false, true], agent);
  }
});

Deno.test("arguments, hidden reasoning and a subagent's words are work, though nothing shows", () => {
  for (
    const [agent, event] of [
      ["copilot", copilot("assistant.tool_call_delta", { inputDelta: "{" })],
      ["copilot", { ...copilot("assistant.message_delta", { deltaContent: "a" }), agentId: "sub" }],
      ["pi", { type: "message_update", assistantMessageEvent: { type: "toolcall_delta", delta: "{" } }],
      ["codex", { type: "item.completed", item: { id: "r", type: "reasoning", text: "" } }],
      ["opencode", opencode("reasoning", { text: "" })],
    ]
  ) assert.deepEqual(progressOf(agent, [event]), [true], agent);
  assert.deepEqual(progressOf("copilot", [copilot("session.background_tasks_changed", {})]), [false]);
});
