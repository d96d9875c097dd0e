// GitHub Copilot CLI: `copilot -p TASK --output-format json`.
import { patchedPaths } from "../narrator/edits.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import {
  asArray,
  asId,
  asNumber,
  asObject,
  asString,
  firstText,
  isObject,
  type JsonObject,
} from "../../base/json/narrow.ts";
import { BoundedMap } from "../narrator/bounded-map.ts";
import { apiMessage, commandFailure, toolArg, toolDetail } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { Snapshots } from "../narrator/snapshots.ts";
import { perModel, sumKnown } from "../narrator/usage-meter.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { CopilotEnding } from "./ending.ts";
import { isIgnoredEvent } from "./ignored-events.ts";
import { CopilotMessages } from "./messages.ts";
import { isProgress } from "./progress.ts";
import { isAboutPlan, TodoTable } from "./todo-table.ts";

export const CHOOSES_SESSION = /^(-r|--(resume|continue|session-id))(=|$)/;
const SHELL_FOOTER = /<[^<>\n]*exit code -?\d+>\s*$/;
const SERVER_FAULTS = new Map([["failed", "failed"], ["needs-auth", "needs a login"]]);

export const copilot: Agent = {
  name: "copilot",
  reports: { cost: "never", tokens: "at the end" },
  interactive: { command: ["copilot", "--interactive"] },
  acpCommand: "copilot --acp",
  runningTotals: ["input", "output", "cached"],
  install: "npm install -g @github/copilot",
  launch({ task, model, resume, extraArgs, usageFile }) {
    const asArgument = fitsArgument(task);
    // The stream names its session only in its last line, which an interrupted run never writes.
    const session = resume ?? (extraArgs.some((arg) => CHOOSES_SESSION.test(arg)) ? undefined : crypto.randomUUID());
    return {
      command: [
        ...["copilot", ...asArgument ? ["-p", task] : [], "--output-format", "json"],
        // The stream has no token counts. Of two such flags Copilot heeds the later, so the user's own still works.
        `--usage-output-file=${usageFile}`,
        ...flagWith("--model", model),
        ...session === undefined ? [] : [`${resume === null ? "--session-id" : "--resume"}=${session}`],
        ...extraArgs,
      ],
      session,
      stdin: asArgument ? undefined : task,
    };
  },
  advise: (stderr) =>
    /No authentication information|not (logged in|authenticated)/i.test(stderr)
      ? "Copilot is not logged in. Run `copilot login`, or set COPILOT_GITHUB_TOKEN."
      : null,
  recognises: (event) =>
    event.type === "result"
      ? "sessionId" in event && "exitCode" in event
      : /^(session|assistant|user|tool|model)\.\w/.test(asString(event.type) ?? "") && isObject(event.data),
  translator: (out) => new CopilotTranslator(out),
};

class CopilotTranslator implements Translator {
  readonly #out: Narrator;
  readonly #messages: CopilotMessages;
  readonly #ending: CopilotEnding;
  readonly #snapshots = new Snapshots();
  /** The last status of each MCP server, so that a failure is told once. */
  readonly #servers = new BoundedMap<string, unknown>();
  readonly #todos = new TodoTable();
  /** The SQL of calls that have not ended. It changes the plan only if it succeeds. */
  readonly #patches = new BoundedMap<string | null, string[]>();
  readonly #queries = new BoundedMap<string | null, string>();
  #model: string | null = null;
  #session: string | null = null;
  #callFailure = "";
  #retries = 0;
  #denied = 0;

  constructor(out: Narrator) {
    this.#out = out;
    this.#messages = new CopilotMessages(out);
    this.#ending = new CopilotEnding(out);
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    if (type === "result") return this.#onResult(event);
    const data = asObject(event.data);
    const fromSubagent = Boolean(event.agentId ?? data.parentToolCallId);
    if (isProgress(type, data, this.#snapshots)) this.#out.progressed();
    switch (type) {
      case "assistant.message":
        return fromSubagent ? this.#out.quote(asString(data.content) ?? "") : this.#messages.onMessage(data);
      case "assistant.reasoning":
        return this.#messages.onReasoning(data);
      case "tool.execution_start":
        return this.#onCall(data);
      case "tool.execution_complete":
        return this.#onCallEnd(data);
      case "assistant.usage":
        if (!fromSubagent && !data.initiator) this.#ending.onReplyEnd(data.finishReason);
        return this.#out.usage.add({
          input: data.inputTokens,
          output: data.outputTokens,
          cached: data.cacheReadTokens,
        });
      case "session.warning":
        return this.#out.warning(asString(data.message) ?? "warning");
      case "subagent.started":
      case "subagent.completed":
      case "subagent.failed": {
        const name = firstText(data.agentDisplayName, data.agentName) ?? "?";
        return this.#out.note(`subagent ${type.slice("subagent.".length)}: ${truncateLine(name, 80)}`);
      }
      default:
        if (!fromSubagent) this.#onSessionEvent(type, data);
        else if (type === "session.error") this.#out.warning(`subagent: ${apiMessage(data.message)}`);
    }
  }

  usageReport({ modelMetrics }: JsonObject): void {
    const models = perModel(modelMetrics);
    const total = (key: string): number | null => sumKnown(...models.map(({ usage }) => asObject(usage)[key]));
    this.#out.usage.setForSession({
      input: total("inputTokens"),
      output: total("outputTokens"),
      cached: total("cacheReadTokens"),
    });
  }

  finish(): void {
    this.#ending.tellFault();
  }

  #onSessionEvent(type: string, data: JsonObject): void {
    if (this.#ending.take(type, data)) return;
    switch (type) {
      // A subagent's deltas would interleave with these; its whole messages follow anyway.
      case "assistant.message_delta":
        return this.#messages.onDelta(data.messageId, asString(data.deltaContent) ?? "");
      case "assistant.reasoning_delta":
        return this.#messages.onReasoningDelta(data);
      case "session.start":
        return this.#identify(data.selectedModel, data.sessionId);
      case "session.tools_updated":
      case "model.call_start":
        return this.#identify(data.model, null);
      case "assistant.turn_start":
        return this.#onStep();
      case "assistant.intent":
        return this.#out.step(asString(data.intent) ?? "");
      case "model.call_failure":
        this.#callFailure = [asNumber(data.statusCode), apiMessage(data.errorMessage)].filter(Boolean).join(" ");
        return;
      case "assistant.turn_retry":
        this.#messages.abandon();
        return this.#out.waiting("retry", `${++this.#retries}: ${this.#callFailure || toolDetail(data.reason)}`);
      case "session.usage_info":
        return this.#out.usage.set({ context_used: data.currentTokens, context_size: data.tokenLimit });
      case "session.compaction_start":
        return this.#out.waiting("compacting", "context");
      case "session.compaction_complete":
        return data.success === false
          ? this.#out.error(`compaction failed: ${toolDetail(data.error)}`)
          : this.#out.note("context compacted");
      case "session.mcp_servers_loaded":
        return asArray(data.servers).map(asObject).forEach((server) => this.#onServerStatus(server.name, server));
      case "session.mcp_server_status_changed":
        return this.#onServerStatus(data.serverName, data);
      default:
        if (!isIgnoredEvent(type)) this.#out.unhandled(type);
    }
  }

  #identify(model: unknown, session: unknown): void {
    this.#model = firstText(model) ?? this.#model;
    this.#session = firstText(session) ?? this.#session;
    if (this.#model === null && this.#session === null) return;
    this.#out.started({ model: this.#model, session: this.#session });
  }

  #onServerStatus(server: unknown, { status, error }: JsonObject): void {
    const name = truncateLine(firstText(server) ?? "?", 80);
    const fault = SERVER_FAULTS.get(asString(status) ?? "");
    if (fault && status !== this.#servers.get(name)) {
      this.#out.warning([`MCP server ${name} ${fault}`, toolDetail(error)].filter(Boolean).join(": "));
    }
    this.#servers.set(name, status);
  }

  #onStep(): void {
    this.#ending.onStep();
    this.#retries = 0;
    this.#out.working();
  }

  #onCall(data: JsonObject): void {
    const id = asId(data.toolCallId);
    const { query, intent, pattern } = asObject(data.arguments);
    if (data.toolName === "sql" && typeof query === "string" && isAboutPlan(query)) {
      this.#queries.set(id, query);
      this.#out.quietToolStarted(id, "sql");
    } else if (data.toolName === "report_intent") {
      this.#out.quietToolStarted(id, data.toolName);
      this.#out.step(asString(intent) ?? "");
    } else this.#out.toolStarted(id, data.toolName, toolArg(pattern ? { pattern } : data.arguments));
    const patched = patchedPaths(data.arguments);
    if (patched.length > 0) this.#patches.set(id, patched);
  }

  #onCallEnd(data: JsonObject): void {
    const id = asId(data.toolCallId);
    const query = this.#queries.get(id);
    this.#queries.delete(id);
    const patched = this.#patches.get(id);
    this.#patches.delete(id);
    if (data.success !== true) {
      if (asObject(data.error).code === "denied") this.#denied++;
      return this.#out.toolFailed(id, data.error ?? data.result);
    }
    // `success` says only that the command could be run.
    const exitCode = asNumber(asObject(data.shellExecution).exitCode);
    if (exitCode) {
      const output = asString(asObject(data.result).content) ?? "";
      return this.#out.toolFailed(id, commandFailure(exitCode, output.replace(SHELL_FOOTER, "")));
    }
    this.#out.toolSucceeded(id, patched);
    if (query !== undefined) this.#todos.follow(query, this.#out);
  }

  #onResult(event: JsonObject): void {
    const exitCode = asNumber(event.exitCode);
    if (exitCode === null) throw new InvalidEvent();
    this.#identify(null, event.sessionId);
    this.#ending.onResult(exitCode, this.#denied);
  }
}
