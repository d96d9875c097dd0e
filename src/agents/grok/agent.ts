// Grok Build: `grok -p --output-format streaming-json`. Written from its documentation and published source.
import { asArray, asNumber, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { planFromTool, planItems } from "../narrator/plan.ts";
import { toolArg, toolDetail, toolName } from "../narrator/short-text.ts";
import { sumKnown, type UsageReport } from "../narrator/usage-meter.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { Changes } from "../acp/translate/changes.ts";
import { resultKind } from "../../model/state/outcome.ts";

const REFUSED = /not approved|user (cancell?ed|rejected|denied)|(rejected|denied) by|(requires|needs) approval/i;
const HOW_TO_ALLOW = "pass --agent-arg --allow with a rule, or --agent-arg --always-approve";
const SESSION_FLAGS = /^(-[scr]|--(session-id|resume|continue)(=.*)?)$/;

export const grok: Agent = {
  name: "grok",
  reports: { cost: "at the end", tokens: "each step" },
  interactive: { command: ["grok"] },
  install: "see https://docs.x.ai/build",
  launch({ task, model, resume, extraArgs, recordDir }) {
    // Grok names its session only at the very end. With an id of our choosing, a stopped run can be resumed.
    const newSession = resume === null && !extraArgs.some((arg) => SESSION_FLAGS.test(arg))
      ? crypto.randomUUID()
      : null;
    return {
      command: [
        ...["grok", ...fitsArgument(task) ? ["-p", task] : ["--prompt-file", `${recordDir}/task.txt`]],
        ...["--output-format", "streaming-json"],
        ...flagWith("--model", model),
        ...flagWith("--resume", resume),
        ...flagWith("--session-id", newSession),
        ...extraArgs,
      ],
      session: resume ?? newSession ?? undefined,
    };
  },
  advise: (stderr) =>
    /not (signed|logged) in|not authenticated|grok login|XAI_API_KEY/i.test(stderr)
      ? "Log in with `grok login`, or set XAI_API_KEY."
      : null,
  recognises(event) {
    switch (event.type) {
      case "text":
      case "thought":
        return typeof event.data === "string";
      case "tool_call":
      case "tool_call_update":
        return "toolCallId" in event;
      case "end":
        return "stopReason" in event;
      case "plan":
        return Array.isArray(event.entries);
      default:
        return event.type === "available_commands";
    }
  },
  translator: (out) => new GrokTranslator(out),
};

class GrokTranslator implements Translator {
  readonly #out: Narrator;
  readonly #changes = new Changes();
  /** Why a tool was refused, until the model speaks again. */
  #refusal: string | null = null;
  #outOfTurns = false;

  constructor(out: Narrator) {
    this.#out = out;
    if (out.knownSession !== null) out.started({ session: null });
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    switch (type) {
      case "text":
      case "thought":
        if (typeof event.data !== "string") throw new InvalidEvent();
        this.#refusal = null;
        this.#out.working();
        if (event.data !== "") this.#out.progressed();
        return type === "text" ? this.#out.sayMore(event.data) : this.#out.thinkMore(event.data);
      case "tool_call":
        this.#onCall(event);
        return this.#onCallUpdate(event);
      case "tool_call_update":
        return this.#onCallUpdate(event);
      case "plan":
        return this.#out.plan(planItems(event.entries));
      case "usage": {
        const tokens = readUsage(event);
        this.#out.usage.add(tokens);
        if (asNumber(tokens.output)) this.#out.progressed();
        return this.#out.usage.set({ context_used: tokens.input });
      }
      case "auto_compact_started":
        return this.#out.waiting("compacting", "context");
      case "auto_compact_completed":
        return this.#out.note("context compacted");
      case "auto_compact_failed":
        return this.#out.error(`compaction failed: ${toolDetail(event.error)}`);
      case "auto_compact_cancelled":
        return this.#out.note("compaction cancelled");
      case "max_turns_reached":
        this.#outOfTurns = true;
        return this.#out.implyResult("max_turns");
      case "error":
        this.#setTotalUsage(event);
        return this.#out.failed("error", event.message);
      case "end":
        return this.#onEnd(event);
      case "available_commands":
      case "auto_continue_completed":
      case "image_compressed":
        return;
      default:
        return this.#out.unhandled(type);
    }
  }

  #onCall(event: JsonObject): void {
    const id = asString(event.toolCallId);
    const name = toolName(firstText(event.toolName, event.title));
    const plan = planFromTool(name, event.rawInput);
    if (!plan && name !== "todo_write") return this.#out.toolStarted(id, name, toolArg(event.rawInput));
    this.#out.quietToolStarted(id, name);
    // A merge lists only what changes; the `plan` event that follows has it all.
    if (plan && asObject(event.rawInput).merge !== true) this.#out.plan(plan);
  }

  #onCallUpdate(event: JsonObject): void {
    const id = asString(event.toolCallId);
    if (!this.#out.isToolOpen(id)) return;
    if (this.#changes.isNews(id ?? "", event)) this.#out.progressed();
    if (event.status === "cancelled") return this.#out.toolInterrupted(id);
    if (event.status !== "completed" && event.status !== "failed") return;
    const output = asObject(event.rawOutput);
    const ending = describeFailure(output);
    if (event.status === "completed" && ending === null) return this.#out.toolSucceeded(id);
    // A command's `output` is a list of bytes; `content` has the same as text.
    const isBytes = Array.isArray(output.output) && asArray(output.output).every((byte) => typeof byte === "number");
    const detail = toolDetail(isBytes ? null : event.rawOutput) || toolDetail(event.content);
    if (ending === null && REFUSED.test(detail)) this.#refusal = detail;
    this.#out.toolFailed(id, [ending, detail.trim()].filter(Boolean).join(": "));
  }

  #onEnd(event: JsonObject): void {
    const [model] = Object.entries(asObject(event.modelUsage))
      .map(([name, usage]) => ({ name, calls: asNumber(asObject(usage).modelCalls) ?? 0 }))
      .sort((a, b) => b.calls - a.calls);
    const session = firstText(event.sessionId);
    if (model || session) this.#out.started({ model: model?.name, session });
    this.#setTotalUsage(event);

    const reason = firstText(event.stopReason);
    if (this.#outOfTurns) return this.#out.failed("max_turns");
    if (reason === null) return this.#out.unconfirmed("it ended its turn without saying how it went");
    // Grok calls it a cancel when nobody is there to approve a tool.
    if (/^cancell?ed$/i.test(reason) && this.#refusal !== null) {
      return this.#out.failed("denied", `a tool needs approval: ${HOW_TO_ALLOW}`);
    }
    // Other agents' words for success, such as "stop", are not Grok's.
    if (resultKind(reason) === "success" && !/^end_?turn$/i.test(reason)) return this.#out.unknownEnding(reason);
    this.#out.result(reason);
  }

  /** Replaces the running sum with the closing figures. */
  #setTotalUsage(event: JsonObject): void {
    this.#out.usage.set({ ...readUsage(event), cost_usd: event.total_cost_usd });
  }
}

function readUsage(event: JsonObject): UsageReport {
  const usage = asObject(event.usage);
  return {
    input: sumKnown(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    output: usage.output_tokens,
    cached: usage.cache_read_input_tokens,
  };
}

/** Says how a command failed, or null. Its status is "completed" however it ended. */
function describeFailure(output: JsonObject): string | null {
  if (output.timed_out === true) return "timed out";
  if (asNumber(output.exit_code)) return `exit ${output.exit_code}`;
  return output.signal && output.signal !== "backgrounded" ? "killed" : null;
}
