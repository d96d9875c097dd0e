import { readSavedState, type SavedState } from "./saved-state.ts";
import { RecordWriter } from "../../store/record/writer.ts";
import { fileInfo, replaceFile } from "../../base/os/files.ts";
import { recordPath } from "../../store/record/layout.ts";
import { waitForLock } from "../../base/os/lock.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { Turns } from "../../agents/interactive/turns.ts";
import { stopWasPosted } from "../../store/record/inbox.ts";
import { factSentence, remark } from "../../model/activity/facts.ts";
import { readHeartbeat, removeHeartbeat } from "../../store/record/status-files.ts";
import type { AgentView, InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { readMissed } from "./missed-events.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { HeartbeatWriter } from "../heartbeat-writer.ts";
import { type ProcessId, ProcessTree } from "../../base/processes/process-tree.ts";
import { compactJson, type JsonObject } from "../../base/json/narrow.ts";
import { describeStandIn } from "./agent-view.ts";

/** An interactive agent's record, held by one of its many short-lived writers. Disposing saves it and lets it go. */
export class InteractiveRecord implements Disposable {
  readonly dir: string;
  readonly saved: SavedState;
  readonly writer: RecordWriter;
  readonly #lock: Disposable;

  /** Waits for its turn to write. Null when there is no such record, or it has been deleted. */
  static async open(dir: string): Promise<InteractiveRecord | null> {
    if (!fileInfo(recordPath(dir, "writerLock"))) return null;
    using held = new DisposableStack();
    held.use(await waitForLock(recordPath(dir, "writerLock")));
    const saved = readSavedState(dir);
    return saved && new InteractiveRecord(RecordWriter.reopen(dir, saved), saved, held.move());
  }

  constructor(writer: RecordWriter, saved: SavedState, lock: Disposable) {
    this.dir = writer.header.dir;
    this.writer = writer;
    this.saved = saved;
    this.#lock = lock;
  }

  get state(): RunState {
    return this.writer.state;
  }

  get ended(): boolean {
    return this.state.status === "ended";
  }

  /** Records the moves that `tell` makes in the conversation. `waiter` is a hook that waits to give an answer. */
  update(tell: (turns: Turns) => void, adapter: InteractiveAdapter | null, waiter?: ProcessId): void {
    const { saved, writer } = this;
    const turns = new Turns(saved.adapter ?? this.state.agent ?? "agent", saved.conversation, writer.requests);
    const asked = new Set(saved.conversation.requests);
    turns.canAnswer = adapter?.abilities.answer === "hook"
      ? waiter !== undefined
      : saved.can?.includes("answer") ?? false;
    tell(turns);
    for (const request of saved.conversation.requests) if (waiter && !asked.has(request)) request.waiter = waiter;
    for (const event of turns.kept) this.#saveEvent(compactJson(event));
    // An agent that was started with no task is known by its first prompt.
    if (turns.prompt?.trim() && writer.header.task === null) writer.adoptTask(turns.prompt);
    if (turns.answer !== undefined) writer.saveAnswer(turns.answer);
    writer.write(turns.take());
  }

  /** Saves an event, given also as its text, and records what it means. */
  recordEvent(
    event: JsonObject,
    text: string,
    adapter: InteractiveAdapter,
    agent: AgentView,
    waiter?: ProcessId,
  ): void {
    this.#saveEvent(text);
    this.update((turns) => adapter.translate(event, turns, agent), adapter, waiter);
  }

  /** Writes a heartbeat now, for when no sidecar may. */
  beat(sidecar: ProcessId | null = readHeartbeat(this.dir)?.beat.stand_in?.minder ?? null): void {
    beatOnce(this.dir, this.saved, sidecar);
  }

  /** Whether there is something to watch between events. */
  needsSidecar(adapter: InteractiveAdapter | null | undefined): boolean {
    const { pane, conversation, speaker } = this.saved;
    return pane !== null || !conversation.resting ||
      Boolean(speaker && adapter?.pollsAtRest?.(conversation, speaker.pid));
  }

  /** Tells of any events that were lost, now that writing works again. */
  noteMissedEvents(): void {
    const cause = readMissed(this.dir);
    if (cause === undefined) return;
    this.writer.write([factSentence("lost", truncateLine(`an event could not be recorded (${cause})`, 200))]);
    this.beat();
  }

  /** Ends the record, now that the agent has gone. `cause` is its last words, if it failed. */
  async end(exit: number, cause: string | null = null, stopped: boolean = stopWasPosted(this.dir)): Promise<void> {
    if (this.ended) return;
    const { resting, leftInTurn } = this.saved.conversation;
    const ending = {
      exit,
      // An agent that is closed at rest has no more to say, unless its last turn failed.
      verdict: this.state.turn_end === "failed" ? "error" : "success",
      stoppedBy: stopped ? "person" : null,
      turnOpen: !resting || leftInTurn,
    } as const;
    this.noteMissedEvents();
    await this.writer.finishRaw();
    const remarks = cause === null || stopped ? [] : [remark("error", cause)];
    const { worktree } = this.writer.header;
    const changes = worktree && (await import("../../store/worktree.ts")).describeChanges(worktree);
    if (changes) remarks.unshift(factSentence("changes", truncateLine(changes, 240)));
    if (this.writer.end(ending, remarks)) removeHeartbeat(this.dir);
    this.writer.seal();
  }

  /** Puts everything on disk. No line can be written after it, though `saved` can be saved again. */
  save(): void {
    Object.assign(this.saved, this.writer.pause());
    replaceFile(recordPath(this.dir, "interactive"), `${JSON.stringify(this.saved)}\n`);
  }

  [Symbol.dispose](): void {
    using _lock = this.#lock;
    this.save();
  }

  #saveEvent(text: string): void {
    this.writer.raw.saveStdout(new TextEncoder().encode(`${text.trim().replace(/[\r\n]+/g, " ")}\n`));
  }
}

export function beatOnce(dir: string, saved: SavedState, sidecar: ProcessId | null): void {
  const heartbeat = new HeartbeatWriter(dir);
  heartbeat.standIn = describeStandIn(saved, sidecar);
  heartbeat.beat({ id: saved.agent, token: null, tree: new ProcessTree(saved.agent, null) });
}
