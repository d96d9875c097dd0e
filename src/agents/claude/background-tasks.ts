import { truncateLine } from "../../base/text/sanitise.ts";
import { asArray, asNumber, asObject, asString, firstText, type JsonObject } from "../../base/json/narrow.ts";
import type { Narrator } from "../narrator/narrator.ts";

interface Task {
  kind: "subagent" | "background task" | "foreground command";
  description: string;
  /** Whether it does a part of the job, unlike a server or a watcher that only has to be there. */
  isHelper: boolean;
  /** Whether nobody misses it: Claude's own housekeeping, or a task that the model asked to stop. */
  expendable: boolean;
}

const MAX_OPEN_TASKS = 4096;
const STOPPING_TOOLS: unknown[] = ["TaskStop", "KillShell", "KillBash"];
const UNNAMED_HELPER: Task = { kind: "subagent", description: "", isHelper: true, expendable: false };

/** Claude's "tasks": subagents and shell commands, which can outlive the turn that started them. */
export class BackgroundTasks {
  readonly #out: Narrator;
  readonly #open = new Map<string | null, Task>();
  readonly #stoppedCalls = new Set<string | null>();
  /** From releases that send the whole list; it outranks our own count of starts and ends. */
  #listed: number | null = null;
  /** What Claude killed since the model last used a tool, and so has not been made up for. */
  #killed: Task[] = [];
  #helpersKilled = 0;

  constructor(out: Narrator) {
    this.#out = out;
  }

  get anyOpen(): boolean {
    return (this.#listed ?? this.#open.size) > 0;
  }

  /** Why the job is not known to be done, if a subagent was killed in the middle of its part. */
  get lostHelper(): string | null {
    const helper = this.#killed.find(({ isHelper }) => isHelper);
    return helper ? `${describeTask(helper)} was stopped before it had finished` : null;
  }

  /** Whether the task behind a tool call was stopped from outside. */
  wasStopped(toolUseId: string | null): boolean {
    return this.#stoppedCalls.delete(toolUseId);
  }

  onCall(name: unknown, input: JsonObject, fromSubagent: boolean): void {
    if (!fromSubagent) this.#killed = [];
    const target = STOPPING_TOOLS.includes(name) && this.#open.get(firstText(input.task_id, input.shell_id));
    if (target) target.expendable = true;
  }

  /** A result counts the subagents that were killed, which is all that `--output-format json` says of them. */
  onResult(result: JsonObject): void {
    const killed = asNumber(asObject(asObject(result.subagent_stats).killed).system) ?? 0;
    if (killed > this.#helpersKilled) this.#killed.push(UNNAMED_HELPER);
    this.#helpersKilled = Math.max(killed, this.#helpersKilled);
  }

  /** The output has ended, and with it whatever was still running. */
  finish(): void {
    if (this.#out.verdict !== "success") return;
    if (this.anyOpen) this.#killed.push(...[...this.#open.values()].filter(({ expendable }) => !expendable));
    const [first, ...others] = this.#killed;
    if (this.lostHelper !== null) this.#out.unconfirmed(this.lostHelper);
    else if (first) this.#out.cutOff(describeTask(first) + (others.length > 0 ? `, with ${others.length} more,` : ""));
  }

  onEvent(event: JsonObject): void {
    switch (event.subtype) {
      case "task_started":
        return this.#onStart(event);
      case "task_notification":
        return this.#onEnd(event);
      case "task_updated": {
        const task = this.#open.get(asString(event.task_id));
        const moved = asObject(event.patch).is_backgrounded === true;
        if (moved && task?.kind === "foreground command") task.kind = "background task";
        if (task && asObject(event.patch).status === "completed") task.expendable = true;
        return;
      }
      case "background_tasks_changed":
        this.#listed = asArray(event.tasks).length;
    }
  }

  #onStart(event: JsonObject): void {
    const isCommand = event.task_type === "local_bash";
    const kind = !isCommand ? "subagent" : event.is_backgrounded === false ? "foreground command" : "background task";
    const description = truncateLine(asString(event.description) ?? "", 80);
    const isHelper = /agent|workflow/.test(asString(event.task_type) ?? "agent");
    const expendable = event.ambient === true || event.skip_transcript === true;
    if (this.#open.size < MAX_OPEN_TASKS) {
      this.#open.set(asString(event.task_id), { kind, description, isHelper, expendable });
    }
    // A foreground command has its tool card already.
    if (kind === "foreground command") return;
    const type = firstText(event.subagent_type);
    this.#out.note(`${type === null ? kind : `${kind} ${truncateLine(type, 30)}`} started: ${description}`);
  }

  #onEnd(event: JsonObject): void {
    const task = this.#open.get(asString(event.task_id));
    const kind = task?.kind ?? "subagent";
    const call = asString(event.tool_use_id);
    this.#open.delete(asString(event.task_id));
    if (kind === "foreground command") {
      if (event.status === "stopped" && this.#stoppedCalls.size < MAX_OPEN_TASKS) this.#stoppedCalls.add(call);
      return;
    }
    const status = truncateLine(asString(event.status) ?? "ended", 20);
    this.#out.note(`${kind} ${status}: ${truncateLine(firstText(event.summary, event.description) ?? "", 100)}`);
    if (!task || task.expendable || event.status !== "stopped") return;
    if (task.isHelper) this.#helpersKilled++;
    // A call that is still open gets the news as its result.
    if (!this.#out.isToolOpen(call) && this.#killed.length < MAX_OPEN_TASKS) this.#killed.push(task);
  }
}

function describeTask({ isHelper, description }: Task): string {
  const what = isHelper ? "subagent" : "background task";
  return description === "" ? `a ${what}` : `the ${what} "${description}"`;
}
