// OpenAI Responses API, streaming (Codex).
import { deltas, frame, openAiError, sleep, USAGE, type Wire } from "./scenario.ts";

export const responses: Wire = {
  matches: (path) => path.endsWith("/responses"),
  errorBody: openAiError,

  async *stream(turn, id, model) {
    const output: unknown[] = [];
    let sequence = 0;
    const event = (type: string, fields: object) => frame({ type, sequence_number: sequence++, ...fields }, type);
    const added = (item: object) => event("response.output_item.added", { output_index: output.length, item });
    const done = (item: object) => event("response.output_item.done", { output_index: output.push(item) - 1, item });
    const response = { id: `resp_${id}`, object: "response", model };

    yield event("response.created", { response: { ...response, status: "in_progress", output } });

    if (turn.reasoning) {
      const item = { type: "reasoning", id: `rs_${id}` };
      const at = { item_id: item.id, output_index: output.length, summary_index: 0 };
      const part = (text: string) => ({ type: "summary_text", text });
      yield added({ ...item, summary: [] });
      yield event("response.reasoning_summary_part.added", { ...at, part: part("") });
      for await (const delta of deltas(turn.reasoning)) {
        yield event("response.reasoning_summary_text.delta", { ...at, delta });
      }
      yield done({ ...item, summary: [part(turn.reasoning)] });
    }

    const message = { type: "message", id: `msg_${id}`, role: "assistant" };
    if (turn.text) {
      const at = { item_id: message.id, output_index: output.length, content_index: 0 };
      yield added({ ...message, status: "in_progress", content: [] });
      for await (const delta of deltas(turn.text)) {
        yield event("response.output_text.delta", { ...at, delta });
      }
    }
    await sleep(turn.stallMs);
    if (turn.cut) return;
    if (turn.text) {
      const content = [{ type: "output_text", text: turn.text, annotations: [] }];
      yield done({ ...message, status: "completed", content });
    }

    for (const [i, { name, args }] of (turn.tools ?? []).entries()) {
      const call = { id: `fc_${id}_${i}`, call_id: `call_${id}_${i}`, name };
      const item = typeof args === "string"
        ? { type: "custom_tool_call", ...call, input: args }
        : { type: "function_call", ...call, arguments: JSON.stringify(args) };
      yield added(item);
      yield done(item);
    }

    const usage = {
      input_tokens: USAGE.input,
      input_tokens_details: { cached_tokens: USAGE.cached },
      output_tokens: USAGE.output,
      output_tokens_details: { reasoning_tokens: USAGE.reasoning },
      total_tokens: USAGE.input + USAGE.output,
    };
    yield event("response.completed", {
      response: { ...response, status: "completed", output, usage },
    });
  },
};
