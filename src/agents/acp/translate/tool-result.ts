// How a finished call really went. Its `status` says "completed" for a command that failed or was cut off.
import { asArray, asId, asNumber, asObject, asString, firstText, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";
import { commandFailure, toolDetail } from "../../narrator/short-text.ts";

interface ToolResult {
  /** `refused` is a failure that the agent itself puts down to a rejected permission. */
  kind: "done" | "failed" | "refused" | "interrupted";
  detail: string;
}

const REFUSED = /^(The user rejected (permission|this tool call)|User refused permission)/;
const MAX_TERMINALS = 256;
/** How much of the end of a command's output is kept, to say why it failed. */
export const KEPT_OUTPUT = 4096;

/** Works out how a call went, from all its patches laid over one another. */
export function readToolResult(call: JsonObject, streamed: string, terminals: Terminals): ToolResult {
  const content = asArray(call.content).map(asObject);
  const terminal = terminals.get(asId(content.find(({ type }) => type === "terminal")?.terminalId ?? call.toolCallId));
  const shown = toolDetail(content.filter(({ type }) => type !== "terminal" && type !== "diff"));
  const detail = firstText(toolDetail(call.rawOutput), shown, terminal?.output, streamed) ?? "";
  if (wasCutOff(call, detail)) return { kind: "interrupted", detail };
  const exitCode = terminal?.exitCode ?? readExitCode(call, detail);
  if (exitCode) {
    const text = content.map((item) => asString(asObject(item.content).text) ?? "").join("\n");
    // Copilot appends a line of its own that repeats the code.
    const output = (firstText(terminal?.output, streamed, text) ?? detail).replace(/<[^<>\n]*exit code \d+>\s*$/, "");
    return { kind: "failed", detail: commandFailure(exitCode, output) };
  }
  if (call.status !== "failed") return { kind: "done", detail };
  return { kind: REFUSED.test(detail) ? "refused" : "failed", detail };
}

function readExitCode(call: JsonObject, detail: string): number | null {
  const output = asObject(call.rawOutput);
  const shellExit = asArray(output.contents).map(asObject).find(({ type }) => type === "shell_exit");
  const reported = output.exit_code ?? output.exitCode ?? asObject(output.metadata).exit ?? shellExit?.exitCode ??
    asObject(asObject(call._meta).terminal_exit).exit_code;
  if (call.kind !== "execute" || asNumber(reported) !== null) return asNumber(reported);
  // Gemini gives the code only in place of output.
  return Number(/^Command exited with code:? (\d+)\s*$/.exec(detail)?.[1] ?? 0);
}

function wasCutOff(call: JsonObject, detail: string): boolean {
  const output = asObject(call.rawOutput);
  return call.status === "cancelled" ||
    asObject(asObject(call._meta).claudeCode).nonExecutionKind === "user-rejected" ||
    (call.kind === "execute" && detail.startsWith("Command cancelled by user.")) ||
    (asObject(output.metadata).exit === null && (asString(output.output) ?? "").includes("User aborted the command"));
}

interface Terminal {
  output: string;
  exitCode: number | null;
}

/** Keeps each command's output and exit status, which protocol 2 reports apart from its tool call. */
export class Terminals {
  readonly #known = new BoundedMap<string | null, Terminal>(MAX_TERMINALS);

  onUpdate(update: JsonObject): void {
    const id = asId(update.terminalId);
    const terminal = this.#known.get(id) ?? { output: "", exitCode: null };
    this.#known.set(id, terminal);
    if (update.output !== undefined) terminal.output = "";
    terminal.output = (terminal.output + decodeOutput(update.data ?? asObject(update.output).data)).slice(-KEPT_OUTPUT);
    terminal.exitCode = asNumber(asObject(update.exitStatus).exitCode) ?? terminal.exitCode;
  }

  get(id: string | null): Terminal | undefined {
    return this.#known.get(id);
  }
}

function decodeOutput(base64: unknown): string {
  try {
    const bytes = atob((asString(base64) ?? "").slice(-KEPT_OUTPUT));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return "";
  }
}
