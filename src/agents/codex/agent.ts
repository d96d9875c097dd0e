// Codex CLI: `codex exec --json`.
import { asId, asObject, asString, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { apiMessage } from "../narrator/short-text.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { Snapshots } from "../narrator/snapshots.ts";
import { type Agent, eventType, fitsArgument, flagWith, InvalidEvent, type Translator } from "../agent.ts";
import { tellItem } from "./items.ts";

/** As the first argument, these words would run a subcommand instead of being the task. */
const SUBCOMMANDS = /^(resume|fork|review|help)$/;
const RETRY = /^Reconnecting\.\.\. ?(\d+\/\d+)?\s*(?:\((.*)\)|(.*))$/s;

export const codex: Agent = {
  name: "codex",
  reports: { cost: "never", tokens: "at the end" },
  runningTotals: ["input", "output", "cached"],
  interactive: { command: ["codex"] },
  acpCommand: "codex-acp",
  install: "npm install -g @openai/codex",
  alsoPlain: true,
  launch({ task, model, resume, extraArgs }) {
    const asArgument = fitsArgument(task) && !SUBCOMMANDS.test(task);
    return {
      command: [
        // The model is offered no plan tool without this.
        ...["codex", "exec", "--json", "-c", "tools.update_plan.enabled=true"],
        ...flagWith("-m", model),
        // Before `resume`, which takes only some of the flags.
        ...extraArgs,
        ...flagWith("resume", resume),
        // A flag such as `--image` would take the task for one more of its values.
        ...extraArgs.length > 0 ? ["--"] : [],
        asArgument ? task : "-",
      ],
      stdin: asArgument ? undefined : task,
    };
  },
  advise(stderr) {
    if (stderr.includes("--skip-git-repo-check")) {
      return "Codex works only in a git repository. Run `git init` there, or add --agent-arg --skip-git-repo-check.";
    }
    return /not logged in|401 Unauthorized|(log|sign) in again/i.test(stderr)
      ? "Codex is not logged in. Run `codex login`, or check its API key."
      : null;
  },
  recognises: (event) =>
    /^(thread\.started|turn\.(started|completed|failed)|item\.\w+)$/.test(asString(event.type) ?? ""),
  translator: (out) => new CodexTranslator(out),
};

class CodexTranslator implements Translator {
  readonly #out: Narrator;
  readonly #snapshots = new Snapshots();
  #hadSubagents = false;
  /** Held for one event, because a `turn.failed` that follows repeats it. */
  #error: string | null = null;

  constructor(out: Narrator) {
    this.#out = out;
  }

  translate(event: JsonObject): void {
    const type = eventType(event);
    const held = this.#error;
    this.#error = null;
    if (type === "turn.failed") {
      return this.#out.failed("error", apiMessage(asObject(event.error).message ?? event.error) || held);
    }
    if (held !== null) this.#out.warning(held);
    switch (type) {
      case "thread.started":
        return this.#out.started({ session: asString(event.thread_id) });
      case "turn.started":
        this.#out.setAnswer("");
        return this.#out.working();
      case "item.started":
      case "item.updated":
      case "item.completed":
        if (!isObject(event.item)) throw new InvalidEvent();
        if (this.#snapshots.isNew(asId(event.item.id), event.item)) this.#out.progressed();
        this.#hadSubagents ||= event.item.type === "collab_tool_call" && event.item.tool === "spawn_agent";
        return tellItem(event.item, type === "item.completed", this.#out);
      case "error":
        return this.#onError(apiMessage(event.message) || "unknown error");
      case "turn.completed": {
        const { input_tokens: input, output_tokens: output, cached_input_tokens: cached } = asObject(event.usage);
        this.#out.usage.setForSession({ input, output, cached });
        if (this.#hadSubagents) this.#out.usageLacks("subagents");
        return this.#out.result("success");
      }
      default:
        return this.#out.unhandled(type);
    }
  }

  finish(): void {
    if (this.#error !== null) this.#out.error(this.#error);
  }

  #onError(message: string): void {
    const retry = RETRY.exec(message);
    if (retry) this.#out.waiting("retry", [retry[1], apiMessage(retry[2] ?? retry[3])].filter(Boolean).join(": "));
    else this.#error = message;
  }
}
