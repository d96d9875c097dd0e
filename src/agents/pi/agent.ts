// Pi: `pi --mode json -p`. It exits 0 after a fatal API error; only its last message tells how the run went.
import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { BoundedMap } from "../narrator/bounded-map.ts";
import { retryText, toolArg, toolDetail } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { planFromTool } from "../narrator/plan.ts";
import { Snapshots } from "../narrator/snapshots.ts";
import { addUsage, type Ending, endingAfterCall, readableError, readEnding } from "./messages.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";

const SILENT = new Set([
  "turn_end",
  "queue_update",
  "session_info_changed",
  "thinking_level_changed",
  "summarization_retry_attempt_start",
  "summarization_retry_finished",
]);
const OWN_TYPES =
  /^(agent_(start|end|settled)|turn_(start|end)|message_(update|end)|tool_execution_(start|update|end))$/;

export const pi: Agent = {
  name: "pi",
  reports: { cost: "each step", tokens: "each step" },
  interactive: { command: ["pi"] },
  install: "npm install -g @earendil-works/pi-coding-agent",
  launch({ task, model, resume, extraArgs }) {
    // An argument that starts with @ names a file to attach.
    const asArgument = fitsArgument(task) && !task.startsWith("@");
    return {
      command: [
        ...["pi", "--mode", "json", "-p", ...asArgument ? [task] : []],
        ...flagWith("--model", model),
        ...flagWith("--session", resume),
        ...extraArgs,
      ],
      stdin: asArgument ? undefined : task,
    };
  },
  advise: (stderr) =>
    /No API key found|No models available/.test(stderr)
      ? "Pi is not logged in: start `pi` and use /login, or set your provider's API key."
      : null,
  recognises: (event) =>
    event.type === "session" ? typeof event.id === "string" : OWN_TYPES.test(asString(event.type) ?? ""),
  translator: (out) => new PiTranslator(out),
};

class PiTranslator implements Translator {
  readonly #out: Narrator;
  readonly #snapshots = new Snapshots();
  /** What ended calls have used. The message with a call's result has the last word, but may never come. */
  readonly #toolUsage = new BoundedMap<string | null, unknown>();
  #session: string | null = null;
  #model: string | null = null;
  #streamed = { text: false, thinking: false };
  /** The verdict if Pi stops here. A failure waits in it, unshown, because a retry may follow. */
  #ending: Ending | null = null;
  #attemptEnded = false;

  constructor(out: Narrator) {
    this.#out = out;
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    switch (type) {
      case "session":
        this.#session = asString(event.id);
        return this.#out.started({ session: this.#session });
      case "agent_start":
      case "turn_start":
        return this.#resumeWork();
      case "message_start":
        return this.#onMessageStart(asObject(event.message));
      case "message_update":
        return this.#onMessageUpdate(event.assistantMessageEvent);
      case "message_end":
        return this.#onMessageEnd(asObject(event.message));
      case "tool_execution_start":
        return this.#onCall(event);
      case "tool_execution_update":
        if (this.#snapshots.isNew(asString(event.toolCallId), event.partialResult)) this.#out.progressed();
        return;
      case "bash_execution_update":
        return event.delta ? this.#out.progressed() : undefined;
      case "entry_appended":
        // Requests outside the conversation, such as one that keeps the cache warm.
        if (asObject(event.entry).type === "usage") addUsage(this.#out, asObject(event.entry).usage);
        return;
      case "tool_execution_end":
        return this.#onCallEnd(event);
      case "auto_retry_start":
        this.#ending = null;
        this.#out.working();
        return this.#out.waiting("retry", describeRetry(event));
      case "auto_retry_end":
        if (event.success !== false) return;
        this.#ending = { subtype: "api_error", cause: readableError(event.finalError) };
        return this.#implyEnding();
      case "summarization_retry_scheduled":
        return this.#out.waiting("summarization", `retry ${describeRetry(event)}`);
      case "compaction_start":
      case "auto_compaction_start":
        this.#out.working();
        return this.#out.waiting("compacting", `context (${truncateLine(firstText(event.reason) ?? "auto", 40)})`);
      case "compaction_end":
      case "auto_compaction_end":
        return this.#onCompactionEnd(event);
      case "extension_error":
        return this.#out.warning(`extension: ${toolDetail(event.error)}`);
      case "agent_end":
        return this.#onAttemptEnd(event);
      case "agent_settled":
        if (event.aborted === true) this.#ending = { subtype: "cancelled" };
        this.#tellEnding();
        this.#ending = null;
        return this.#out.confirmResult();
      default:
        if (!SILENT.has(type)) this.#out.unhandled(type);
    }
  }

  /** Gives the verdict for a failure that nothing followed. A success needs Pi to have ended its attempt. */
  finish(): void {
    for (const usage of this.#toolUsage.values()) addUsage(this.#out, usage);
    if (this.#ending?.unknown || this.#ending?.subtype !== "success") this.#tellEnding();
  }

  #resumeWork(): void {
    if (this.#ending?.cause) this.#out.warning(this.#ending.cause);
    this.#ending = null;
    this.#attemptEnded = false;
    this.#out.working();
  }

  #implyEnding(): void {
    if (this.#ending && !this.#ending.unknown) this.#out.implyResult(this.#ending.subtype, this.#ending.cause);
  }

  /** Gives the ending once nothing more can follow. */
  #tellEnding(): void {
    if (this.#ending?.unknown) this.#out.unknownEnding(this.#ending.subtype);
    else this.#implyEnding();
  }

  /** Implies the verdict, since older releases end here, with no `agent_settled` and no word of a retry. */
  #onAttemptEnd(event: JsonObject): void {
    if (event.willRetry === true) return this.#out.waiting("retrying", "");
    this.#attemptEnded = true;
    const last = asArray(event.messages).map(asObject).findLast((message) => message.role === "assistant");
    this.#ending = readEnding(asObject(last)) ?? this.#ending;
    this.#implyEnding();
  }

  #onMessageStart(message: JsonObject): void {
    if (message.role !== "assistant") return;
    this.#resumeWork();
    this.#streamed = { text: false, thinking: false };
    this.#out.setAnswer("");
    this.#noteModel(message);
  }

  #noteModel(message: JsonObject): void {
    const model = firstText(message.model);
    if (model === null || model === this.#model) return;
    this.#model = model;
    this.#out.started({ model, session: this.#session });
  }

  #onMessageUpdate(update: unknown): void {
    if (!isObject(update)) throw new InvalidEvent();
    const delta = asString(update.delta) ?? "";
    if (delta !== "" || update.type === "thinking_end") this.#out.progressed();
    switch (update.type) {
      case "text_delta":
        this.#streamed.text ||= delta !== "";
        return this.#out.sayMore(delta);
      case "thinking_delta":
        this.#streamed.thinking ||= delta !== "";
        return this.#out.thinkMore(delta);
      case "text_end":
      case "thinking_end":
        return this.#out.endMessage();
      case "error":
        this.#ending = readEnding({
          stopReason: update.reason === "aborted" ? "aborted" : "error",
          errorMessage: firstText(asObject(update.error).errorMessage, update.reason),
        });
    }
  }

  #onMessageEnd(message: JsonObject): void {
    if (message.role === "toolResult") return this.#onToolResult(message);
    if (message.role !== "assistant") return;
    this.#out.endMessage();
    this.#noteModel(message);
    const texts: string[] = [];
    for (const block of asArray(message.content).map(asObject)) {
      if (block.type === "thinking" && !this.#streamed.thinking) this.#out.think(asString(block.thinking) ?? "");
      if (block.type !== "text" || typeof block.text !== "string") continue;
      texts.push(block.text);
      if (!this.#streamed.text) this.#out.say(block.text);
    }
    if (texts.length > 1) this.#out.setAnswer(texts.join("\n"));
    this.#streamed = { text: false, thinking: false };
    this.#out.usage.set({ context_used: addUsage(this.#out, message.usage) });
    this.#ending = readEnding(message);
  }

  #onToolResult(message: JsonObject): void {
    const id = asString(message.toolCallId);
    addUsage(this.#out, message.usage ?? this.#toolUsage.get(id));
    this.#toolUsage.delete(id);
  }

  #onCall(event: JsonObject): void {
    const id = asString(event.toolCallId);
    const plan = planFromTool(asString(event.toolName) ?? "", event.args);
    if (!plan) return this.#out.toolStarted(id, event.toolName, toolArg(event.args));
    this.#out.quietToolStarted(id, event.toolName);
    this.#out.plan(plan);
  }

  #onCallEnd(event: JsonObject): void {
    const id = asString(event.toolCallId);
    const { usage } = asObject(event.result);
    // What a nested call used is in its parent's message.
    if (isObject(usage) && !event.parentToolCallId) this.#toolUsage.set(id, usage);
    this.#out.progressed();
    const failed = event.isError === true;
    if (failed) this.#out.toolFailed(id, event.result);
    else this.#out.toolSucceeded(id);
    this.#ending = endingAfterCall(event, this.#ending);
  }

  #onCompactionEnd(event: JsonObject): void {
    addUsage(this.#out, asObject(event.result).usage);
    this.#out.usage.set({ context_used: asObject(event.result).estimatedTokensAfter });
    if (event.aborted === true) this.#out.error("compaction aborted");
    else if (firstText(event.errorMessage)) this.#out.error(`compaction failed: ${readableError(event.errorMessage)}`);
    else this.#out.note("context compacted");
    if (this.#attemptEnded && event.willRetry !== true) this.#implyEnding();
  }
}

function describeRetry(event: JsonObject): string {
  const cause = truncateLine(readableError(event.errorMessage), 120);
  return retryText({ attempt: event.attempt, most: event.maxAttempts, delayMs: event.delayMs }, cause);
}
