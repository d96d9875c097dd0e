// A scripted stand-in for the Anthropic Messages API.

type Block =
  | { text: string }
  | { thinking: string }
  | { tool: string; input: unknown };

interface Turn {
  /** What the model says, in order. */
  blocks?: Block[];
  /** Answer with this HTTP error instead. */
  error?: {
    status: number;
    type: string;
    message: string;
    headers?: Record<string, string>;
  };
  /** Send the blocks, then an SSE `error` event of this type instead of finishing. */
  streamError?: string;
  /** Serve this turn that many times (default 1). */
  repeat?: number | "forever";
  /** Pause before answering, and between deltas. */
  delayMs?: number;
  chunkDelayMs?: number;
  /** Reported input tokens (default 1200). A large number provokes compaction. */
  inputTokens?: number;
  stopReason?: string;
}

export interface Scenario {
  /** The main conversation: one turn per request that offers tools. */
  turns: Turn[];
  /** Other conversations, chosen by text in the first (subagents) or last (summaries) user message. */
  side?: { first?: string; last?: string; turns: Turn[] }[];
}

interface ApiRequest {
  model: string;
  stream?: boolean;
  tools?: { name: string }[];
  messages: { role: string; content: unknown }[];
}

const say = (text: string): Turn => ({ blocks: [{ text }] });
const sleep = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
const chunks = (text: string) => text.match(/.{1,24}/gsu) ?? [];
// Agents keep ids in their saved sessions, so ids must differ between server runs.
const newId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;

function take(turns: Turn[]): Turn {
  const turn = turns[0];
  if (!turn) return say("MOCK: scenario exhausted");
  if (turn.repeat === "forever") return turn;
  turn.repeat = (turn.repeat ?? 1) - 1;
  if (turn.repeat === 0) turns.shift();
  return turn;
}

function route(scenario: Scenario, request: ApiRequest): [lane: string, turn: Turn] {
  const user = request.messages.filter((m) => m.role === "user").map((m) => JSON.stringify(m.content));
  for (const { first, last, turns } of scenario.side ?? []) {
    if (first && user[0]?.includes(first)) return [first, take(turns)];
    if (last && user.at(-1)?.includes(last)) return [last, take(turns)];
  }
  // Requests without tools are housekeeping, such as naming the session.
  if (!request.tools?.length) return ["housekeeping", say("Calc project work")];
  return ["main", take(scenario.turns)];
}

/** One content block: complete, as it opens in a stream, and the deltas that fill it. */
function expand(block: Block) {
  if ("text" in block) {
    return {
      whole: { type: "text", text: block.text },
      start: { type: "text", text: "" },
      deltas: chunks(block.text).map((text) => ({ type: "text_delta", text })),
    };
  }
  if ("thinking" in block) {
    const signature = btoa("mock-signature");
    return {
      whole: { type: "thinking", thinking: block.thinking, signature },
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...chunks(block.thinking).map((thinking) => ({
          type: "thinking_delta",
          thinking,
        })),
        { type: "signature_delta", signature },
      ],
    };
  }
  const call = { type: "tool_use", id: newId("toolu"), name: block.tool };
  return {
    whole: { ...call, input: block.input },
    start: { ...call, input: {} },
    deltas: chunks(JSON.stringify(block.input)).map((partial_json) => ({
      type: "input_json_delta",
      partial_json,
    })),
  };
}

function answer(request: ApiRequest, turn: Turn): Response {
  if (turn.error) {
    const { status, type, message, headers } = turn.error;
    return Response.json({ type: "error", error: { type, message } }, {
      status,
      headers,
    });
  }
  const blocks = (turn.blocks ?? []).map(expand);
  const usage = {
    input_tokens: turn.inputTokens ?? 1200,
    cache_creation_input_tokens: 100,
    cache_read_input_tokens: 300,
    output_tokens: 50,
  };
  const message = {
    id: newId("msg"),
    type: "message",
    role: "assistant",
    model: request.model,
  };
  const stop = {
    stop_reason: turn.stopReason ??
      (blocks.some((b) => b.whole.type === "tool_use") ? "tool_use" : "end_turn"),
    stop_sequence: null,
  };
  if (!request.stream) {
    return Response.json({
      ...message,
      content: blocks.map((b) => b.whole),
      ...stop,
      usage,
    });
  }

  async function* events() {
    const sse = (type: string, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    const open = {
      content: [],
      stop_reason: null,
      stop_sequence: null,
      usage: { ...usage, output_tokens: 1 },
    };
    yield sse("message_start", { message: { ...message, ...open } });
    for (const [index, block] of blocks.entries()) {
      yield sse("content_block_start", { index, content_block: block.start });
      for (const delta of block.deltas) {
        await sleep(turn.chunkDelayMs);
        yield sse("content_block_delta", { index, delta });
      }
      yield sse("content_block_stop", { index });
    }
    if (turn.streamError) {
      yield sse("error", {
        error: { type: turn.streamError, message: "Stream failed" },
      });
      return;
    }
    yield sse("message_delta", { delta: stop, usage });
    yield sse("message_stop");
  }
  return new Response(
    ReadableStream.from(events()).pipeThrough(new TextEncoderStream()),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );
}

export function handler(scenario: Scenario, log?: (entry: object) => void) {
  return async (http: Request): Promise<Response> => {
    const path = new URL(http.url).pathname;
    if (path.endsWith("/messages/count_tokens")) return Response.json({ input_tokens: 1200 });
    if (http.method !== "POST" || !path.endsWith("/messages")) {
      log?.({ method: http.method, path });
      return Response.json({ type: "error", error: { type: "not_found_error", message: "Not found" } }, {
        status: 404,
      });
    }
    const body: ApiRequest = await http.json();
    const [lane, turn] = route(scenario, body);
    log?.({ method: http.method, path, lane, body });
    await sleep(turn.delayMs);
    return answer(body, turn);
  };
}
