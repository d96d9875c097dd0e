import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";

type TaskKind = "subagent" | "background task" | "foreground command";

const MAX_OPEN_TASKS = 4096;

/** Claude's "tasks": subagents and shell commands, which can outlive the turn that started them. */
export class BackgroundTasks {
  readonly #out: Narrator;
  readonly #open = new Map<string | null, TaskKind>();
  readonly #stoppedCalls = new Set<string | null>();
  /** From releases that send the whole list; it outranks our own count of starts and ends. */
  #listed: number | null = null;

  constructor(out: Narrator) {
    this.#out = out;
  }

  get anyOpen(): boolean {
    return (this.#listed ?? this.#open.size) > 0;
  }

  /** Whether the task behind a tool call was stopped from outside. */
  wasStopped(toolUseId: string | null): boolean {
    return this.#stoppedCalls.delete(toolUseId);
  }

  onEvent(event: JsonObject): void {
    switch (event.subtype) {
      case "task_started":
        return this.#onStart(event);
      case "task_notification":
        return this.#onEnd(event);
      case "task_updated":
        if (asObject(event.patch).is_backgrounded === true) this.#moveToBackground(asString(event.task_id));
        return;
      case "background_tasks_changed":
        this.#listed = asArray(event.tasks).length;
    }
  }

  #onStart(event: JsonObject): void {
    const isCommand = event.task_type === "local_bash";
    const kind = !isCommand ? "subagent" : event.is_backgrounded === false ? "foreground command" : "background task";
    if (this.#open.size < MAX_OPEN_TASKS) this.#open.set(asString(event.task_id), kind);
    // A foreground command has its tool card already.
    if (kind === "foreground command") return;
    const type = firstText(event.subagent_type);
    const who = type === null ? kind : `${kind} ${truncateLine(type, 30)}`;
    this.#out.note(`${who} started: ${truncateLine(asString(event.description) ?? "", 80)}`);
  }

  #moveToBackground(id: string | null): void {
    if (this.#open.get(id) === "foreground command") this.#open.set(id, "background task");
  }

  #onEnd(event: JsonObject): void {
    const kind = this.#open.get(asString(event.task_id)) ?? "subagent";
    this.#open.delete(asString(event.task_id));
    if (kind !== "foreground command") {
      const status = truncateLine(asString(event.status) ?? "ended", 20);
      this.#out.note(`${kind} ${status}: ${truncateLine(firstText(event.summary, event.description) ?? "", 100)}`);
    } else if (event.status === "stopped" && this.#stoppedCalls.size < MAX_OPEN_TASKS) {
      this.#stoppedCalls.add(asString(event.tool_use_id));
    }
  }
}
