/** Long inputs of the shapes that make a careless pattern or loop quadratic, and the streams that carry them. */

/** Each is repeated to the wanted length. */
export const FILLERS = [
  ...[" ", "\n", "\t", "\x1b", "\x1b[", "\x1b]", "[", "<", "(", "9", "\u0301", "e\u0301 ", "\u200d", "🇩", "漢 "],
  ...['"\\', "'", "/* ", "%a", "/", "<exit code 1", "*a_", "[run] "],
];

export const long = (filler: string, length: number) => `${filler.repeat(length / filler.length)}!`;

export const update = (update: object) => ({ jsonrpc: "2.0", method: "session/update", params: { update } });

export const sql = (query: string, id = "q") => [
  { type: "tool.execution_start", data: { toolCallId: id, toolName: "sql", arguments: { query } } },
  { type: "tool.execution_complete", data: { toolCallId: id, success: true } },
];

const introduced = (name: string) => [
  { jsonrpc: "2.0", id: 1, result: { protocolVersion: 1, agentInfo: { name } } },
  { jsonrpc: "2.0", id: 2, result: { sessionId: "s" } },
];

/** For each format, events that put the text wherever its adapter matches a pattern against it. */
export const CARRIERS: Record<string, (text: string) => unknown[]> = {
  "claude-json": (text) => [
    { type: "assistant", message: { content: [{ type: "tool_use", id: "a", name: text, input: { path: text } }] } },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "a", is_error: true, content: text }] } },
    { type: "result", subtype: "success", result: text },
  ],
  "codex-json": (text) => [
    { type: "error", message: `Reconnecting... ${text}` },
    {
      type: "item.completed",
      item: { type: "command_execution", command: `sh -c ${text}`, exit_code: 1, aggregated_output: text },
    },
  ],
  "gemini-json": (text) => [{ type: "result", status: "error", error: { message: `[API Error: ${text}` } }],
  "copilot-json": (text) => [
    ...sql(`update todos set title = ${text}`),
    {
      type: "tool.execution_complete",
      data: { success: true, shellExecution: { exitCode: 1 }, result: { content: text } },
    },
  ],
  "pi-json": (text) => [
    { type: "tool_execution_start", toolName: "todo", args: { todos: [{ text, status: text }] } },
    { type: "auto_retry_start", errorMessage: `${text}{` },
  ],
  "acp-json": (text) => [
    ...introduced("gemini"),
    update({ sessionUpdate: "agent_thought_chunk", content: { text: `[Retry 1/2] ${text}` } }),
    { id: 9, method: "session/request_permission", params: { title: `${text}a`, description: `a${text.slice(9)}` } },
  ],
  "text": (text) => [`[metric] a=${text}`, text],
  "auto": (text) => [`{"${text}`],
};

/** For each format, the events that open the nth of endlessly many things and never close it. */
export const OPENERS: Record<string, (id: string) => unknown[]> = {
  "claude-json": (id) => [
    { type: "assistant", message: { id, usage: { input_tokens: 1 }, content: [{ type: "tool_use", id }] } },
    { type: "system", subtype: "task_started", task_id: id },
    { type: id },
  ],
  "codex-json": (id) => [{ type: "item.started", item: { id, type: "command_execution" } }],
  "gemini-json": (id) => [{ type: "tool_use", tool_id: id }],
  "copilot-json": (id) => [sql("select * from todos", id)[0]],
  "opencode-json": (id) => [{ type: "tool_use", part: { callID: id } }],
  "pi-json": (id) => [{ type: "tool_execution_start", toolCallId: id }],
  "cursor-json": (id) => [{ type: "tool_call", subtype: "started", call_id: id, tool_call: {} }],
  "grok-json": (id) => [{ type: "tool_call", toolCallId: id }],
  "acp-json": (id) => [
    update({ sessionUpdate: "tool_call", toolCallId: id }),
    update({ sessionUpdate: "subagent_update", sessionId: id }),
    update({ sessionUpdate: "terminal_update", terminalId: id }),
    update({ sessionUpdate: "agent_thought_chunk", messageId: id, content: { text: "a" } }),
  ],
  "text": (id) => [`[tool] ${id}`, `[asked] ${id}`, `[metric] ${id.slice(0, 40)}=1`],
};
