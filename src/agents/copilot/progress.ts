import { asId, type JsonObject } from "../../base/json/narrow.ts";
import type { Snapshots } from "../narrator/snapshots.ts";

/** Whether an event, the main agent's or a subagent's, is real work even if it shows nothing. */
export function isProgress(type: string, data: JsonObject, snapshots: Snapshots): boolean {
  const changed = (snapshot: unknown): boolean => snapshots.isNew(`${type} ${asId(data.toolCallId)}`, snapshot);
  switch (type) {
    case "assistant.message_delta":
    case "assistant.reasoning_delta":
      return Boolean(data.deltaContent);
    case "assistant.tool_call_delta":
      return Boolean(data.inputDelta);
    case "tool.shell_output":
      return Boolean(data.text);
    case "tool.execution_partial_result":
      return changed(data.partialOutput);
    case "tool.execution_progress":
      return changed([data.progressMessage, data.structuredContent]);
    case "assistant.streaming_delta":
      return changed(data.totalResponseSizeBytes);
    case "assistant.server_tool_progress":
    case "assistant.fusion_phase_activity":
      return changed(data);
    default:
      return /^(assistant\.(message|reasoning)|tool\.execution_(start|complete))$/.test(type);
  }
}
