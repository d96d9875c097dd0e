import { asArray, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { type FullText, joinLines, resultText } from "../full-text/full-text.ts";

export function readAcp(event: JsonObject, out: FullText): void {
  if (event.jsonrpc !== "2.0") return;
  const [params, result] = [asObject(event.params), asObject(event.result)];
  if (result.protocolVersion !== undefined) return out.launched();
  // A resumed session's past comes before the answer that describes the session.
  if (result.configOptions || result.modes || result.models) return out.forgetReplay();
  if (event.method === "session/request_permission") {
    const call = asObject(params.toolCall ?? asObject(params.subject).toolCall);
    return out.update(call.toolCallId, { title: readTitle(call), input: call.rawInput });
  }
  const update = asObject(params.update);
  switch (update.sessionUpdate) {
    case "tool_call":
    case "tool_call_update":
      return readPatch(update, out);
    case "tool_call_content_chunk":
      return out.update(update.toolCallId, { moreOutput: contentText(update.content) });
    case "terminal_update":
    case "terminal_output_chunk":
      // Agents give a terminal the id of its call.
      return out.update(update.terminalId, {
        output: update.output ? decode(asObject(update.output).data) : undefined,
        moreOutput: decode(update.data),
      });
  }
}

function readPatch(patch: JsonObject, out: FullText): void {
  const { toolCallId: id, status, rawOutput } = patch;
  if (patch.sessionUpdate === "tool_call" || !out.has(id)) out.begin(id, {});
  const ends = ["completed", "failed", "cancelled"].includes(asString(status) ?? "");
  const content = asArray(patch.content).map(asObject);
  // Before the end, plain content describes the call.
  const shown = content.filter(({ type }) => ends || type === "diff" || (status === "in_progress" && !patch.title));
  const raw = isObject(rawOutput) ? firstText(rawOutput.formatted_output, rawOutput.aggregated_output) : rawOutput;
  const meta = asObject(patch._meta);
  const output = firstText(raw, joinLines(shown.map(contentText)), rawText(rawOutput));
  out.update(id, {
    ...{ name: firstText(patch.name, patch.kind), title: readTitle(patch), input: patch.rawInput, ends },
    output: output ?? (ends && (patch.content || rawOutput) ? "" : undefined),
    moreOutput: output === null
      ? asString(asObject(meta.terminal_output_delta ?? meta.terminal_output).data) ?? ""
      : "",
  });
}

/** An exit code alone must not take the place of output that was streamed. */
function rawText(rawOutput: unknown): string {
  const isOnlyStatus = isObject(rawOutput) && Object.keys(rawOutput).every((key) => /^exit_?code$|^signal$/i.test(key));
  return isOnlyStatus ? "" : resultText(rawOutput);
}

function readTitle({ title, locations }: JsonObject): string {
  return [title, asObject(asArray(locations)[0]).path].filter(asString).join("\n");
}

function contentText(content: unknown): string {
  return asObject(content).type === "terminal" ? "" : resultText(content);
}

function decode(base64: unknown): string {
  try {
    return new TextDecoder().decode(Uint8Array.fromBase64(asString(base64) ?? ""));
  } catch {
    return "";
  }
}
