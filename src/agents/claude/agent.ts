// Claude Code: `claude -p --output-format stream-json --verbose`.
import { truncateLine } from "../../base/text/sanitise.ts";
import { asNumber, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { retryText, toolArg, toolDetail } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { BackgroundTasks } from "./background-tasks.ts";
import { EVENT_TYPES, SYSTEM_SUBTYPES } from "./catalogue.ts";
import { describeElicitation } from "./elicitation.ts";
import { Endings } from "./endings.ts";
import { Notices } from "./notices.ts";
import { ClaudeDialogue } from "./dialogue.ts";
import { PartialMessages } from "./partial-messages.ts";
import { describeRequest } from "./requests.ts";
import { TokenCount } from "./token-count.ts";
import { BoundedMap } from "../narrator/bounded-map.ts";
import { followPlan, isPlanTool, type Plan, type PlanCall } from "./plan.ts";

/** As a first argument, these words would run a subcommand instead of being the task. */
const SUBCOMMANDS = /^(agents|auth|config|doctor|install|mcp|plugins?|setup-token|update|upgrade)$/;
/** Tools that ask a model themselves, which a result's `usage` leaves out. */
const MODEL_TOOLS: unknown[] = ["Agent", "Task", "WebFetch", "WebSearch"];

export const claude: Agent = {
  name: "claude",
  reports: { cost: "at the end", tokens: "each step" },
  costCapFlag: "--max-budget-usd",
  aliases: ["claude-code", "claude code"],
  runningTotals: ["cost_usd"],
  interactive: { command: ["claude"] },
  install: "npm install -g @anthropic-ai/claude-code",
  launch({ task, model, resume, extraArgs, twoWay }) {
    const choosesMode = extraArgs.some((arg) => /^--(permission-mode|dangerously-skip-permissions)/.test(arg));
    const asArgument = !twoWay && fitsArgument(task) && !SUBCOMMANDS.test(task);
    return {
      command: [
        ...["claude", "-p", ...asArgument ? [task] : [], "--output-format", "stream-json", "--verbose"],
        ...twoWay ? ["--input-format", "stream-json", "--permission-prompt-tool", "stdio"] : [],
        // Its settings may start it in a mode that never asks.
        ...flagWith("--permission-mode", twoWay && !choosesMode ? "default" : null),
        ...flagWith("--model", model),
        ...flagWith("--resume", resume),
        ...extraArgs,
      ],
      // Current models are offered no plan tools without this.
      env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: "1" },
      stdin: asArgument || twoWay ? undefined : task,
    };
  },
  adviseWithoutKeychain: (words) =>
    /not logged in/i.test(words)
      ? "Not logged in: over ssh, Claude cannot read this Mac's keychain. Run `claude` and /login once over ssh, or set CLAUDE_CODE_OAUTH_TOKEN."
      : null,
  recognises: (event) =>
    event.type === "system" ? "tools" in event || "uuid" in event : "parent_tool_use_id" in event ||
      (event.type === "result" && ("num_turns" in event || "terminal_reason" in event)),
  dialogue: (channel, options) => new ClaudeDialogue(channel, options),
  translator: (out) => new ClaudeTranslator(out),
};

class ClaudeTranslator implements Translator {
  readonly #out: Narrator;
  readonly #planCalls = new BoundedMap<string | null, PlanCall>(2000);
  readonly #partial: PartialMessages;
  readonly #background: BackgroundTasks;
  readonly #tokens: TokenCount;
  readonly #notices: Notices;
  readonly #endings: Endings;
  /** What each task and hook last reported, since a timer repeats it. */
  readonly #reports = new BoundedMap<unknown, string>(2000);
  #plan: Plan = [];
  #cwd: string | null = null;
  #apiError: string | null = null;
  #compacting = false;

  constructor(out: Narrator) {
    this.#out = out;
    this.#partial = new PartialMessages(out);
    this.#background = new BackgroundTasks(out);
    this.#tokens = new TokenCount(out.usage);
    this.#notices = new Notices(out);
    this.#endings = new Endings(out);
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    switch (type) {
      case "stream_event":
        if (asObject(event.event).type !== "ping") this.#out.progressed();
        // A subagent's deltas would interleave with the main agent's; its whole messages follow anyway.
        return event.parent_tool_use_id ? undefined : this.#partial.onEvent(asObject(event.event));
      case "assistant":
        return this.#onAssistant(event);
      case "user":
        return this.#onUser(event);
      case "system":
        return this.#onSystem(event);
      case "result":
        return this.#onResult(event);
      case "control_request":
        return this.#onRequest(asObject(event.request));
      case "control_cancel_request":
        return this.#out.note("the request was withdrawn");
      case "auth_status":
        return firstText(event.error) ? this.#out.warning(`signing in failed: ${toolDetail(event.error)}`) : undefined;
      case "rate_limit_event":
        return this.#endings.onRateLimit(asObject(event.rate_limit_info));
      case "conversation_reset":
        return this.#out.note("the conversation was cleared");
      default:
        if (!EVENT_TYPES.has(type)) this.#out.unhandled(type);
        else if (EVENT_TYPES.get(type) === "work") this.#out.progressed();
    }
  }

  finish(): void {
    if (this.#apiError !== null) this.#out.failed("api_error", this.#apiError);
    this.#background.finish();
  }

  hasBackgroundWork(): boolean {
    return this.#background.anyOpen;
  }

  #onSystem(event: JsonObject): void {
    switch (event.subtype) {
      case "init":
        this.#cwd = asString(event.cwd);
        this.#out.started({ model: asString(event.model), session: asString(event.session_id) });
        return this.#notices.onInit(event);
      case "api_retry":
        return this.#out.waiting("retry", describeRetry(event));
      case "status":
        return this.#onStatus(event);
      case "compact_boundary":
        this.#out.usage.set({ context_used: asObject(event.compact_metadata).post_tokens });
        this.#compacting = false;
        this.#endings.onCompacted();
        this.#tokens.includeSideWork();
        return this.#out.note(
          `context compacted (${truncateLine(firstText(asObject(event.compact_metadata).trigger) ?? "auto", 20)})`,
        );
      case "can_use_tool":
        return this.#out.waiting("permission", truncateLine(asString(event.tool_name) ?? "tool", 60));
      case "task_summary":
        return this.#out.step(asString(event.detail) ?? "");
      case "post_turn_summary": {
        this.#out.summary(asString(event.status_detail) ?? "");
        const action = firstText(event.needs_action);
        return action === null ? undefined : this.#out.warning(`needs action: ${truncateLine(action, 200)}`);
      }
      case "local_command_output":
        this.#endings.onText(asString(event.content) ?? "");
        return this.#out.say(asString(event.content) ?? "");
      case "task_progress": {
        const { total_tokens, tool_uses } = asObject(event.usage);
        return this.#onReport(event.task_id, [total_tokens, tool_uses, event.description]);
      }
      case "hook_progress":
        return this.#onReport(event.hook_id, [asString(event.output)?.length]);
      case "task_started":
        if (event.task_type !== "local_bash") this.#tokens.includeSideWork();
        this.#out.progressed();
        return this.#background.onEvent(event);
      case "task_notification":
      case "task_updated":
      case "background_tasks_changed":
        return this.#background.onEvent(event);
    }
    const treatment = SYSTEM_SUBTYPES.get(event.subtype);
    if (treatment === "read") this.#notices.onEvent(event);
    else if (treatment === "work") this.#out.progressed();
    else if (!treatment) this.#out.unhandled(asString(event.subtype) ?? "?", "claude system event");
  }

  #onStatus(event: JsonObject): void {
    const wasCompacting = this.#compacting;
    this.#compacting = event.status === "compacting";
    if (this.#compacting) return wasCompacting ? undefined : this.#out.waiting("compacting", "context");
    if (event.compact_result === "failed") this.#out.error(`compaction failed: ${toolDetail(event.compact_error)}`);
  }

  /** A report is progress only if its figures have moved. */
  #onReport(id: unknown, figures: unknown[]): void {
    const report = toolDetail(figures);
    if (this.#reports.get(asString(id)) !== report) this.#out.progressed();
    this.#reports.set(asString(id), report);
  }

  #onAssistant(event: JsonObject): void {
    const blocks = contentBlocks(event);
    const fromSubagent = Boolean(event.parent_tool_use_id);
    if (this.#apiError !== null) this.#out.warning(this.#apiError);
    this.#apiError = null;
    if (typeof event.error === "string") {
      // A failed request arrives dressed as the model's own words, and the result then repeats them.
      const message = toolDetail(blocks) || event.error;
      if (fromSubagent) this.#out.warning(`subagent: ${message}`);
      else this.#apiError = message;
      return;
    }
    if (!fromSubagent) this.#out.working();
    this.#out.progressed();
    this.#tokens.onMessage(asObject(event.message), fromSubagent);
    for (const block of blocks) this.#onBlock(block, fromSubagent);
  }

  #onBlock(block: JsonObject, fromSubagent: boolean): void {
    switch (block.type) {
      case "text": {
        const text = asString(block.text) ?? "";
        if (fromSubagent) return this.#out.quote(text);
        this.#endings.onText(text);
        return this.#partial.wasStreamed(text) ? undefined : this.#out.say(text);
      }
      case "thinking": {
        const text = asString(block.thinking) ?? "";
        return !fromSubagent && this.#partial.wasStreamed(text) ? undefined : this.#out.think(text);
      }
      case "tool_use":
        if (isPlanTool(block.name)) return this.#onPlanCall(block, fromSubagent);
        if (MODEL_TOOLS.includes(block.name)) this.#tokens.includeSideWork();
        this.#background.onCall(block.name, asObject(block.input), fromSubagent);
        // Its input is the answer, which the result shows whole.
        if (block.name === "StructuredOutput") return this.#out.toolStarted(asString(block.id), block.name, "");
        return this.#out.toolStarted(asString(block.id), block.name, toolArg(block.input, this.#cwd));
      case "redacted_thinking":
        return;
      default:
        return this.#out.note(`assistant content: ${truncateLine(asString(block.type) ?? "?", 40)}`);
    }
  }

  /** Apart from tool results, `user` events are the harness talking to the model. */
  #onUser(event: JsonObject): void {
    const results = contentBlocks(event).filter((block) => block.type === "tool_result");
    const stopped = stoppedCalls(event);
    this.#out.progressed();
    for (const block of results) {
      const id = asString(block.tool_use_id);
      if (this.#planCalls.has(id)) {
        this.#onPlanResult(id, block, asObject(results.length === 1 && event.tool_use_result));
      } else if (block.is_error !== true) this.#out.toolSucceeded(id);
      else if (stopped?.has(id) || this.#background.wasStopped(id)) this.#out.toolInterrupted(id);
      else this.#out.toolFailed(id, block.content);
    }
  }

  #onPlanCall({ id, name, input }: JsonObject, fromSubagent: boolean): void {
    const call = { name, input: asObject(input), fromSubagent };
    this.#planCalls.set(asString(id), call);
    this.#out.quietToolStarted(asString(id), name);
    // This one needs no result, so it is shown at once.
    if (name === "TodoWrite") this.#plan = followPlan(this.#plan, call, this.#out);
  }

  #onPlanResult(id: string | null, { is_error, content }: JsonObject, result: JsonObject): void {
    const call = { ...this.#planCalls.get(id)!, result, said: content };
    this.#planCalls.delete(id);
    // A TaskUpdate on an unknown id is not marked `is_error`.
    if (is_error === true || result.success === false) return this.#out.toolFailed(id, content);
    this.#out.toolSucceeded(id);
    if (call.name !== "TodoWrite") this.#plan = followPlan(this.#plan, call, this.#out);
  }

  #onRequest(request: JsonObject): void {
    if (request.subtype === "elicitation") return this.#out.waiting("input", describeElicitation(request));
    if (request.subtype !== "can_use_tool") return;
    const { reason, text } = describeRequest(request, this.#cwd);
    this.#out.waiting(reason, text);
  }

  #onResult(event: JsonObject): void {
    if (asString(event.subtype) === null && typeof event.is_error !== "boolean") throw new InvalidEvent();
    const apiError = this.#apiError;
    this.#apiError = null;
    this.#tokens.onResult(event);
    this.#background.onResult(event);
    const { lostHelper } = this.#background;
    this.#endings.onResult(event, { apiError, lostHelper, stopCause: this.#notices.takeStopCause() });
  }
}

function contentBlocks(event: JsonObject): JsonObject[] {
  const { content } = asObject(event.message);
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (!Array.isArray(content)) throw new InvalidEvent();
  return content.filter(isObject);
}

/** An interrupted call is worded like a refused or failed one, so only this tells them apart. */
function stoppedCalls({ tool_result_meta: meta }: JsonObject): Set<unknown> | null {
  if (!Array.isArray(meta)) return null;
  return new Set(meta.map(asObject).filter((each) => each.call_ended === "stopped_during_run").map(({ id }) => id));
}

function describeRetry(event: JsonObject): string {
  const cause = [asNumber(event.error_status), toolDetail(event.error)].filter(Boolean).join(" ");
  return retryText({ attempt: event.attempt, most: event.max_retries, delayMs: event.retry_delay_ms }, cause);
}
