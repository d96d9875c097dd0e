// OpenCode: `opencode run --format json`. It has no opening or closing event, and shows a tool only once it has ended.
import { asObject, asString, isObject, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { toolArg } from "../narrator/short-text.ts";
import { addUsage, FINAL_REASONS, isPlanCall, narrateCallEnd, readError, wasRejected } from "./parts.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";

const DENIED_BY_RULE = /^(Error: )?The user has specified a rule which prevents/;
const HOW_TO_ALLOW = 'allow it under "permission" in opencode.json, or pass --agent-arg --auto';

export const opencode: Agent = {
  name: "opencode",
  reports: { cost: "each step", tokens: "each step" },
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
    if (!this.#out.isToolOpen(id)) {
      if (isPlanCall(name, state.input)) this.#out.quietToolStarted(id, name);
      else this.#out.toolStarted(id, name, toolArg(state.input));
    }
    if (name === "task" && !this.#hadSubagents) {
      this.#hadSubagents = true;
      this.#out.usageLacks("subagents");
    }
    this.#step.calledTools = true;
    this.#backgroundTask ||= metadata.background === true;

    if (wasRejected(state)) this.#step.rejected = name;
    narrateCallEnd(this.#out, id, name, state);
    if (DENIED_BY_RULE.test(asString(state.error) ?? "")) this.#out.denied();
  }

  #onStepFinish(part: JsonObject): void {
    addUsage(this.#out, part);
    const reason = asString(part.reason);
    const verdict = FINAL_REASONS.get(reason ?? "");
    if (verdict === undefined && reason !== "tool-calls") this.#step.unknownReason = reason;
    // Some providers say "stop" after calling tools, and OpenCode then goes on.
    if (verdict === undefined || this.#step.failed || this.#step.calledTools) return;
    // Only implied: a compaction's summary ends with "stop" too, and the prompt to go on follows it at once.
    this.#out.implyResult(verdict);
  }

  #onError(error: unknown): void {
    const { name, text, subtype, cause } = readError(error);
    if (name === "ContextOverflowError") {
      this.#step.overflow = text;
      this.#out.working();
      return this.#out.warning(text);
    }
    this.#step.failed = true;
    if (name === "MessageAbortedError") return this.#out.result("cancelled");
    this.#out.failed(subtype, cause);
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
