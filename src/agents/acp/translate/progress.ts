import { asId, asObject, asString, type JsonObject } from "../../../base/json/narrow.ts";
import { Changes } from "./changes.ts";

/** Updates that replace what was known of something, and so are work only if they differ from the last. */
const SNAPSHOTS = /^(tool_call(_update)?|(terminal|subagent|usage)_update|agent_(message|thought)|session_message)$/;
/** Where protocol 1 agents put a running tool's new output. */
const OUTPUT_DELTAS = ["terminal_output_delta", "terminal_output", "mcp_output_delta"];

/** Tells which updates are real work, whether or not they show anything. */
export class Progress {
  readonly #changes = new Changes();

  isWork(kind: string, update: JsonObject): boolean {
    if (kind.endsWith("_chunk")) return !kind.startsWith("user_") && hasContent(update);
    if (!SNAPSHOTS.test(kind)) return false;
    const id = asId(update.toolCallId ?? update.terminalId ?? update.messageId ?? update.sessionId);
    const meta = asObject(update._meta);
    return this.#changes.isNews(`${kind.replace("_update", "")} ${id}`, update) ||
      OUTPUT_DELTAS.some((key) => Boolean(asObject(meta[key]).data));
  }
}

function hasContent({ data, content }: JsonObject): boolean {
  if (content === undefined || content === null) return Boolean(data);
  const block = asObject(content);
  return asString(block.text ?? asObject(block.content).text) !== "";
}
