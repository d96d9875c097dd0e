// Cursor CLI: `cursor-agent -p --output-format stream-json`. Written from its documentation and published captures.
import {
  asNumber,
  asObject,
  asString,
  firstText,
  isObject,
  type JsonObject,
  tryParse,
} from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { planFromTool, planItems } from "../narrator/plan.ts";
import { toolArg, toolDetail } from "../narrator/short-text.ts";
import { sumKnown } from "../narrator/usage-meter.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { Changes } from "../acp/translate/changes.ts";
import { ErrorText } from "./error-text.ts";

/** As the first plain argument, these words would run a subcommand instead of being the task. */
const SUBCOMMANDS =
  /^(about|acp|agent|create-chat|generate-rule|help|log(in|out)|ls|mcp|models|resume|rule|status|update|upgrade|whoami|worker)$/;
const DENIALS = ["rejected", "denied", "permissionDenied"];
const FAILURES = ["error", "failure", "spawnError", "timeout"];
const HOW_TO_ALLOW = "allow it in Cursor's permissions, or pass --agent-arg --force";

export const cursor: Agent = {
  name: "cursor",
  reports: { cost: "never", tokens: "at the end" },
  interactive: { command: ["cursor-agent"] },
  acpCommand: "cursor-agent acp",
  aliases: ["cursor-agent"],
  install: "see https://cursor.com/docs/cli",
  launch({ task, model, resume, extraArgs }) {
    const asArgument = fitsArgument(task) && !SUBCOMMANDS.test(task);
    return {
      command: [
        ...["cursor-agent", "-p", ...asArgument ? [task] : []],
        ...["--output-format", "stream-json", "--stream-partial-output"],
        ...flagWith("--model", model),
        ...flagWith("--resume", resume),
        ...extraArgs,
      ],
      stdin: asArgument ? undefined : task,
    };
  },
  advise(stderr) {
    if (/workspace trust|--trust\b/i.test(stderr)) {
      return "Cursor does not trust this folder. If you do, start `cursor-agent` in it once, or pass --agent-arg --trust.";
    }
    return /authentication required|not (logged in|authenticated)|CURSOR_API_KEY/i.test(stderr)
      ? "Log in with `cursor-agent login`, or set CURSOR_API_KEY."
      : null;
  },
  recognises(event) {
    switch (event.type) {
      case "system":
        // Claude Code's is the same but for its list of tools.
        return event.subtype === "init" && "apiKeySource" in event && !("tools" in event);
      case "tool_call":
        return isObject(event.tool_call);
      case "result":
        return "request_id" in event && !("num_turns" in event);
      default:
        return "timestamp_ms" in event && "session_id" in event && !("parent_tool_use_id" in event);
    }
  },
  translator: (out) => new CursorTranslator(out),
};

class CursorTranslator implements Translator {
  readonly #out: Narrator;
  readonly #lastWords = new ErrorText();
  readonly #changes = new Changes();
  #streams = false;
  #lastWhole = "";
  #denied = 0;
  /** The tool that was refused, until the model speaks or calls another. */
  #stoppedAt: string | null = null;

  constructor(out: Narrator) {
    this.#out = out;
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    const attempt = String(asNumber(event.attempt) ?? "?");
    switch (type) {
      case "system":
        if (event.subtype !== "init") return;
        return this.#out.started({ model: asString(event.model), session: asString(event.session_id) });
      case "assistant":
        return this.#onMessage(event);
      case "thinking":
        if (event.subtype === "completed") return this.#out.endMessage();
        if (event.text !== "") this.#out.progressed();
        return this.#out.thinkMore(asString(event.text) ?? "");
      case "tool_call":
        return this.#onCall(event);
      case "connection":
        if (event.subtype === "reconnecting") this.#out.waiting("retry", `${attempt}: reconnecting`);
        else if (event.subtype === "reconnected") this.#out.note("reconnected");
        return;
      case "retry":
        if (event.subtype === "starting") this.#out.waiting("retry", attempt);
        return;
      case "result":
        return this.#onResult(event);
      case "user":
      case "interaction_query":
        return;
      default:
        return this.#out.unhandled(type);
    }
  }

  /** Shows text once. Deltas are told from their repeats by shape, since two in a row can be the same. */
  #onMessage(event: JsonObject): void {
    const text = readText(asObject(event.message).content);
    const isDelta = event.timestamp_ms != null && event.model_call_id == null;
    if (!isDelta) this.#lastWords.endMessage();
    if (this.#streams && !isDelta) return this.#out.endMessage();
    if (text !== "") this.#out.progressed();
    this.#lastWords.add(text);
    this.#out.working();
    if (text.trim() !== "") this.#stoppedAt = null;
    this.#streams = isDelta;
    if (isDelta) return this.#out.sayMore(text);
    this.#lastWhole = text.trim() || this.#lastWhole;
    this.#out.say(text);
  }

  #onCall(event: JsonObject): void {
    if (!isObject(event.tool_call)) throw new InvalidEvent();
    const id = asString(event.call_id);
    const { name, args, result } = readCall(event.tool_call);
    const plan = planFromTool(name, args);
    const call = { status: event.subtype, content: event.tool_call };
    if (this.#changes.isNews(id ?? "", call)) this.#out.progressed();
    this.#lastWords.endMessage();
    if (event.subtype === "started" || (event.subtype === "completed" && !this.#out.isToolOpen(id))) {
      this.#stoppedAt = null;
      if (plan || name === "updateTodos") this.#out.quietToolStarted(id, name);
      else this.#out.toolStarted(id, name, toolArg(args));
      // A merge lists only what changes; its result has the whole plan.
      if (plan && asObject(args).merge !== true) this.#out.plan(plan);
    }
    if (event.subtype !== "completed") return;

    const denial = DENIALS.find((key) => result[key]);
    if (denial !== undefined) {
      this.#denied++;
      this.#stoppedAt = name;
      return this.#out.toolFailed(id, describeFailure(result[denial]) || `not allowed: ${HOW_TO_ALLOW}`);
    }
    const success = asObject(result.success);
    const failure = FAILURES.find((key) => result[key]);
    if (failure !== undefined) return this.#out.toolFailed(id, describeFailure(result[failure]));
    if (result.isError === true) return this.#out.toolFailed(id, result);
    if (success.isError === true || asNumber(success.exitCode)) {
      return this.#out.toolFailed(id, describeFailure(success));
    }
    if (name === "updateTodos") this.#out.plan(planItems(success.todos));
    this.#out.toolSucceeded(id);
  }

  #onResult(event: JsonObject): void {
    const subtype = asString(event.subtype);
    if (subtype === null && typeof event.is_error !== "boolean") throw new InvalidEvent();
    const usage = asObject(event.usage);
    this.#out.usage.add({
      input: sumKnown(usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens),
      output: usage.outputTokens,
      cached: usage.cacheReadTokens,
    });
    const other = subtype === "success" ? null : subtype;
    if (event.is_error || /^(error|fail)/.test(other ?? "")) {
      return this.#out.failed(other ?? "error", event.result ?? event.error);
    }
    if (other !== null) return this.#out.unknownEnding(other);

    // `result` joins all of the turn's text, so it is news only when that text was not seen.
    const text = (asString(event.result) ?? "").trim();
    const seen = this.#streams || text === "" || (this.#lastWhole !== "" && text.endsWith(this.#lastWhole));
    if (!seen) {
      this.#out.say(text);
      this.#lastWords.endMessage();
      this.#lastWords.add(asString(event.result) ?? "");
    }
    const { error } = this.#lastWords;
    this.#lastWords.clear();
    if (error !== null) return this.#out.failed("error", error);
    if (seen && this.#stoppedAt !== null) {
      return this.#out.failed("denied", `${this.#stoppedAt} needs permission: ${HOW_TO_ALLOW}`);
    }
    this.#out.result("success", { durationMs: event.duration_ms, turns: event.num_turns, denied: this.#denied });
  }
}

function readText(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) throw new InvalidEvent();
  return content.map((block) => asString(asObject(block).text) ?? "").join("");
}

/** Finds the call under a key such as `readToolCall`, among keys that are not calls, or under `function`. */
export function readCall(holder: JsonObject): { name: string; args: unknown; result: JsonObject } {
  const key = Object.keys(holder).find((each) => each.endsWith("ToolCall"));
  const call = asObject(holder[key ?? "function"]);
  const args = call.args ?? call.arguments;
  return {
    name: key?.slice(0, -"ToolCall".length) ?? asString(call.name) ?? "tool",
    args: typeof args === "string" ? tryParse(args) ?? args : args,
    result: asObject(call.result ?? holder.result),
  };
}

function describeFailure(outcome: unknown): string {
  if (outcome === true) return "";
  const { errorMessage, exitCode } = asObject(outcome);
  return firstText(errorMessage, toolDetail(outcome)) ?? (asNumber(exitCode) ? `exit ${exitCode}` : "");
}
