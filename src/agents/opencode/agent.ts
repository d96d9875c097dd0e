// OpenCode: `opencode run --format json`. It has no opening or closing event, and shows a tool only once it has ended.
import { asNumber, asObject, asString, firstText, isObject, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { planFromTool } from "../narrator/plan.ts";
import { toolArg } from "../narrator/short-text.ts";
import { sumKnown } from "../narrator/usage-meter.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";

const HOW_TO_ALLOW = 'allow it under "permission" in opencode.json, or pass --agent-arg --auto';

/** Why a model stopped, for the reasons that end a run. After `tool-calls`, OpenCode asks the model again. */
const FINAL_REASONS = new Map([
  ["stop", "success"],
  ["length", "max_tokens"],
  ["content-filter", "refusal"],
  ["error", "api_error"],
]);

export const opencode: Agent = {
  name: "opencode",
  interactive: { command: ["opencode", "--prompt"] },
  acpCommand: "opencode acp",
  install: "npm install -g opencode-ai",
  alsoPlain: true,
  launch({ task, model, resume, extraArgs }) {
    // In an argument, OpenCode puts a backslash before each double quote and reads digits as a number.
    const asArgument = fitsArgument(task) && !/"|^[\d.+]\S*$/.test(task);
    return {
      command: [
        ...["opencode", "run", "--format", "json", "--thinking"],
        ...flagWith("--model", model),
        ...flagWith("--session", resume),
        // Before the user's flags, since `--file` takes every word after it.
        ...asArgument ? [task] : [],
        ...extraArgs,
      ],
      stdin: asArgument ? undefined : task,
    };
  },
  advise(stderr) {
    if (/ProviderAuthError|API key is missing|invalid x-api-key/i.test(stderr)) {
      return "Log in with `opencode auth login`, or set your provider's API key.";
    }
    return /ModelNotFound|Model not found/i.test(stderr) ? "`opencode models` lists the names for --model." : null;
  },
  recognises: (event) => typeof event.sessionID === "string" && (isObject(event.part) || isObject(event.error)),
  translator: (out) => new OpenCodeTranslator(out),
};

class OpenCodeTranslator implements Translator {
  readonly #out: Narrator;
  #started = false;
  #step = newStep();
  #backgroundTask = false;
  #hadSubagents = false;

  constructor(out: Narrator) {
    this.#out = out;
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    if (!this.#started && typeof event.sessionID === "string") {
      this.#started = true;
      this.#out.started({ session: event.sessionID });
    }
    // Each of these is printed once, when a piece of work has ended, even if it has nothing to show.
    if (/^(reasoning|text|tool_use|step_finish)$/.test(type)) this.#out.progressed();
    switch (type) {
      case "step_start":
        this.#step = newStep();
        return this.#out.working();
      case "text":
        return this.#onText(readPart(event));
      case "reasoning":
        return this.#out.think(asString(readPart(event).text) ?? "");
      case "tool_use":
        return this.#onCall(readPart(event));
      case "step_finish":
        return this.#onStepFinish(readPart(event));
      case "error":
        return this.#onError(event.error);
      default:
        return this.#out.unhandled(type);
    }
  }

  /** Fails the run for an overflow or a refusal. OpenCode can carry on after either, so only the end shows it. */
  finish(): void {
    const { rejected, overflow, failed, unknownReason } = this.#step;
    if (failed) return;
    if (overflow !== null) this.#out.failed("context_overflow", overflow);
    else if (rejected !== null) this.#out.failed("denied", `${rejected} needs permission: ${HOW_TO_ALLOW}`);
    else if (unknownReason !== null) this.#out.unknownEnding(unknownReason);
  }

  hasBackgroundWork(): boolean {
    return this.#backgroundTask;
  }

  #onText(part: JsonObject): void {
    if (part.synthetic !== true) return this.#out.say(asString(part.text) ?? "");
    // OpenCode is telling the model to go on, so what came before was not the end, nor the answer.
    this.#out.working();
    this.#out.setAnswer("");
    const compacted = asObject(part.metadata).compaction_continue === true ||
      /Continue if you have next steps/.test(asString(part.text) ?? "");
    if (compacted) this.#out.note("context compacted");
  }

  #onCall(part: JsonObject): void {
    const id = asString(part.callID);
    const name = asString(part.tool) ?? "tool";
    const state = asObject(part.state);
    const metadata = asObject(state.metadata);
    const plan = planFromTool(name, state.input);
    if (!this.#out.isToolOpen(id)) {
      if (plan || /^todo(write|read)$/.test(name)) this.#out.quietToolStarted(id, name);
      else this.#out.toolStarted(id, name, toolArg(state.input));
    }
    if (name === "task" && !this.#hadSubagents) {
      this.#hadSubagents = true;
      this.#out.usageLacks("subagents");
    }
    this.#step.calledTools = true;
    this.#backgroundTask ||= metadata.background === true;

    if (state.status === "error") {
      if (metadata.interrupted === true) return this.#out.toolInterrupted(id);
      if (/^(Error: )?The user (rejected|dismissed)/.test(asString(state.error) ?? "")) this.#step.rejected = name;
      return this.#out.toolFailed(id, state.error);
    }
    if (state.status !== "completed") return;
    // "Completed" only means that the tool returned. `exit` is null for a command that was killed or timed out.
    if (metadata.exit !== undefined && metadata.exit !== 0) {
      const ending = asNumber(metadata.exit) === null ? "killed" : `exit ${metadata.exit}`;
      return this.#out.toolFailed(id, [`${ending}:`, state.output]);
    }
    // A call with bad arguments, or to a tool that does not exist, is handed to a tool of this name.
    if (name === "invalid") return this.#out.toolFailed(id, state.output);
    if (plan) this.#out.plan(plan);
    this.#out.toolSucceeded(id);
  }

  #onStepFinish(part: JsonObject): void {
    this.#addUsage(part);
    const reason = asString(part.reason);
    const verdict = FINAL_REASONS.get(reason ?? "");
    if (verdict === undefined && reason !== "tool-calls") this.#step.unknownReason = reason;
    // Some providers say "stop" after calling tools, and OpenCode then goes on.
    if (verdict === undefined || this.#step.failed || this.#step.calledTools) return;
    // Only implied: a compaction's summary ends with "stop" too, and the prompt to go on follows it at once.
    this.#out.implyResult(verdict);
  }

  #addUsage(part: JsonObject): void {
    const tokens = asObject(part.tokens);
    const cache = asObject(tokens.cache);
    const input = sumKnown(tokens.input, cache.read, cache.write);
    // Releases differ on whether `output` includes reasoning; the total tells.
    const reasoningIncluded = tokens.total === sumKnown(input, tokens.output);
    const output = sumKnown(tokens.output, reasoningIncluded ? null : tokens.reasoning);
    // A model whose price is unknown is said to cost 0.
    this.#out.usage.add({ input, output, cached: cache.read, cost_usd: part.cost || null });
    this.#out.usage.set({ context_used: input || null });
  }

  #onError(error: unknown): void {
    const { name, data, message } = asObject(error);
    const text = firstText(asObject(data).message, message, name, error) ?? "unknown error";
    if (name === "ContextOverflowError") {
      this.#step.overflow = text;
      this.#out.working();
      return this.#out.warning(text);
    }
    this.#step.failed = true;
    if (name === "MessageAbortedError") return this.#out.result("cancelled");
    if (name === "ProviderAuthError") return this.#out.failed("auth", `${text} (try \`opencode auth login\`)`);
    const cause = [asNumber(asObject(data).statusCode), text];
    if (/^Unexpected server error/.test(text)) cause.push("An unknown model gives this; see `opencode models`.");
    this.#out.failed(name === "APIError" ? "api_error" : "error", cause);
  }
}

/** What has happened since the model last began a response. */
interface Step {
  calledTools: boolean;
  failed: boolean;
  /** The tool that was refused permission. */
  rejected: string | null;
  overflow: string | null;
  /** Why the model stopped, if that is no reason that we know. */
  unknownReason: string | null;
}

function newStep(): Step {
  return { calledTools: false, failed: false, rejected: null, overflow: null, unknownReason: null };
}

function readPart(event: JsonObject): JsonObject {
  if (!isObject(event.part)) throw new InvalidEvent();
  return event.part;
}
