// Gemini CLI: `gemini -p TASK --output-format stream-json`.
import { asId, asNumber, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { BoundedMap } from "../narrator/bounded-map.ts";
import { callArg, SHELL, SILENT_FAILURE } from "./tools.ts";
import { apiMessage } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { type PlanItem, planItems } from "../narrator/plan.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { findReset } from "../narrator/limit-text.ts";

const NEEDS_APPROVAL = /^(replace|write_file|run_shell_command)$/;
/** Warnings after which Gemini may give up and still report a success. */
const STOPPING_WARNING = /^(Loop detected|Agent execution (blocked|stopped))/;

export const gemini: Agent = {
  name: "gemini",
  reports: { cost: "never", tokens: "at the end" },
  interactive: { command: ["gemini", "--prompt-interactive"] },
  acpCommand: "gemini --acp",
  install: "npm install -g @google/gemini-cli",
  launch({ task, model, resume, extraArgs }) {
    const asArgument = fitsArgument(task);
    return {
      command: [
        ...["gemini", ...asArgument ? ["-p", task] : [], "--output-format", "stream-json"],
        ...flagWith("-m", model),
        ...flagWith("--resume", resume),
        ...extraArgs,
      ],
      stdin: asArgument ? undefined : task,
    };
  },
  advise(stderr) {
    if (stderr.includes("not running in a trusted directory")) {
      return "Gemini does not trust this folder. Run `gemini` there once and trust it, or add --agent-arg --skip-trust.";
    }
    return /set an Auth method|must specify the GEMINI_API_KEY|FatalAuthenticationError|Manual authorization/i.test(
        stderr,
      )
      ? "Gemini is not logged in. Run `gemini` once and sign in, or set GEMINI_API_KEY."
      : null;
  },
  limitOnStderr(stderr) {
    if (!stderr.includes("TerminalQuotaError")) return null;
    const delay = /retryDelayMs: (\d+)/.exec(stderr)?.[1];
    return { resetsMs: delay ? Date.now() + Number(delay) : findReset(stderr) };
  },
  recognises: (event) =>
    typeof event.timestamp === "string" && (
      (event.type === "init" && "session_id" in event) ||
      (event.type === "message" && "role" in event) ||
      ((event.type === "tool_use" || event.type === "tool_result") && "tool_id" in event) ||
      (event.type === "result" && "status" in event)
    ),
  translator: (out) => new GeminiTranslator(out),
};

class GeminiTranslator implements Translator {
  readonly #out: Narrator;
  /** The calls that have not ended. A plan counts only once its call has succeeded. */
  readonly #calls = new BoundedMap<string | null, { name: string; plan: PlanItem[] | null }>();
  #session: string | null = null;
  #model: string | null = null;
  /** Why the agent gave up, unless it has worked since. Its result may still say "success". */
  #stoppedBy: string | null = null;
  #replied = false;
  #denied = 0;
  #toldHowToAllow = false;

  constructor(out: Narrator) {
    this.#out = out;
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    switch (type) {
      case "init":
        this.#session = asString(event.session_id);
        this.#model = asString(event.model);
        return this.#out.started({ model: this.#model, session: this.#session });
      case "message":
        return event.role === "assistant" ? this.#onMessage(event) : undefined;
      case "tool_use":
        return this.#onCall(event);
      case "tool_result":
        return this.#onCallEnd(event);
      case "error":
        return this.#onError(event);
      case "result":
        return this.#onResult(event);
      default:
        return this.#out.unhandled(type);
    }
  }

  #onMessage({ content, delta }: JsonObject): void {
    if (typeof content !== "string") throw new InvalidEvent();
    this.#out.working();
    if (content !== "") this.#out.progressed();
    if (content.trim() !== "") this.#onReply();
    if (delta === true) this.#out.sayMore(content);
    else this.#out.say(content);
  }

  #onReply(): void {
    this.#replied = true;
    this.#stoppedBy = null;
  }

  #onCall(event: JsonObject): void {
    const [id, name, input] = [asId(event.tool_id), asString(event.tool_name) ?? "", asObject(event.parameters)];
    const plan = name === "write_todos" ? planItems(input.todos) : null;
    this.#onReply();
    this.#calls.set(id, { name, plan });
    if (plan) return this.#out.quietToolStarted(id, name);
    const arg = callArg(name, event.parameters);
    this.#out.toolStarted(id, name, arg);
    if (name === "update_topic") this.#out.step(arg);
  }

  #onCallEnd(event: JsonObject): void {
    const id = asId(event.tool_id);
    const { name = "", plan = null } = this.#calls.get(id) ?? {};
    this.#calls.delete(id);
    this.#out.progressed();
    const output = asString(event.output)?.trim() ?? "";
    if (event.status === "cancelled") return this.#out.toolInterrupted(id);
    if (event.status !== "success") {
      const error = asObject(event.error);
      this.#out.toolFailed(id, firstText(error.message, output));
      if (error.type === "stop_execution") {
        this.#stoppedBy = firstText(error.message, output) ?? "a hook stopped it";
      } else if (error.type === "policy_violation") this.#denied++;
      else if (error.type === "tool_not_registered" && NEEDS_APPROVAL.test(name)) this.#onWithheldTool();
    } else if (name === SHELL && SILENT_FAILURE.test(output)) this.#out.toolFailed(id, output);
    else {
      this.#out.toolSucceeded(id);
      if (plan) this.#out.plan(plan);
    }
  }

  /** Counts a denial that reads as "not found": a headless Gemini hides the tools it would have to ask about. */
  #onWithheldTool(): void {
    this.#denied++;
    if (this.#toldHowToAllow) return;
    this.#toldHowToAllow = true;
    this.#out.warning("Gemini withholds tools that need approval; allow them with its --approval-mode or --policy");
  }

  #onError(event: JsonObject): void {
    const message = apiMessage(event.message) || "unknown error";
    if (event.severity !== "warning" || STOPPING_WARNING.test(message)) this.#stoppedBy = message;
    if (event.severity === "warning") this.#out.warning(message);
    else this.#out.error(message);
  }

  #onResult(event: JsonObject): void {
    if (typeof event.status !== "string") throw new InvalidEvent();
    const [stats, error] = [asObject(event.stats), asObject(event.error)];
    const model = this.#model?.startsWith("auto") ? findBusiestModel(asObject(stats.models)) : null;
    if (model !== null) this.#out.started({ model, session: this.#session });
    // A run that fails before its first reply reports zeros, which are true.
    this.#out.usage.set({ input: stats.input_tokens, output: countOutput(stats), cached: stats.cached });

    if (error.type === "FatalCancellationError") return this.#out.result("cancelled");
    if (event.status !== "success" && event.status !== "error") return this.#out.unknownEnding(event.status);
    if (event.status === "error" || this.#stoppedBy !== null) {
      const message = asString(error.message)?.replace(/^\[API Error: (.*)\]$/s, "$1");
      return this.#out.failed("error", apiMessage(message) || this.#stoppedBy);
    }
    if (isObject(stats.models) && Object.keys(stats.models).length === 0 && !this.#replied) {
      return this.#out.unconfirmed("it never called the model, as when a hook stops the prompt");
    }
    this.#out.result("success", { durationMs: stats.duration_ms, denied: this.#denied });
  }
}

/** Counts output with the thinking, which Gemini has in its total alone. */
function countOutput(stats: JsonObject): number | null {
  const [total, input, output] = [
    asNumber(stats.total_tokens),
    asNumber(stats.input_tokens),
    asNumber(stats.output_tokens),
  ];
  return total === null || input === null ? output : Math.max(total - input, output ?? 0);
}

/** Finds the model that did the work under routing: the one that used the most tokens. */
function findBusiestModel(models: JsonObject): string | null {
  const tokens = (name: string): number => asNumber(asObject(models[name]).total_tokens) ?? 0;
  return Object.keys(models).filter(tokens).sort((a, b) => tokens(b) - tokens(a))[0] ?? null;
}
