import {
  EMPTY_STATE,
  isInteractive,
  type Outcome,
  OUTCOME_KINDS,
  parseTime,
  type ResultKind,
  type RunIdentity,
  type RunState,
  timestamp,
} from "./run-state.ts";
import type { Activity, ActivityOf, Facts } from "../activity/activity.ts";
import { countTodos, forecastSeconds, measureProgress, withSample, withStage, withTodo } from "./progress.ts";
import { truncate } from "../../base/text/sanitise.ts";
import { lineBody, type Tagged, waitsForPerson } from "../activity/encode.ts";
import { MAX_OPEN_REQUESTS } from "./requests.ts";
import { resultKind } from "./outcome.ts";
import { isCompaction, isErrorOfTool, readFacts } from "../activity/facts.ts";
import { findDoubts } from "./assurance.ts";
import { editedPath, pathsIn, relativeTo, withEdit } from "./edited-files.ts";
import { copyFacts, setOutcome } from "./copy-facts.ts";
import { LastCommand } from "./last-command.ts";

const MAX_OPEN_TOOLS = 256;
/** Enough UTF-16 units of a prose line to tell whether it has more than 240 code points. */
const LINE_START = 482;
const NOTHING_YET: Partial<RunState> = { waited: { ms: 0, since_ms: null }, edited: { files: [], more: false } };

export type CurrentWork = Pick<RunState, "todos" | "todo_counts" | "counts" | "activity" | "step" | "waiting">;

/**
 * Folds activities into a `RunState`. The result depends only on the lines and their times, never on how they were
 * batched, which is what lets a rebuild from the record equal the live state.
 */
export class Tracker {
  /** Only `counts` is changed in place, so snapshots can share the rest. `waiting` is the latest wait alone. */
  readonly #state: RunState;
  readonly #startedMs: number;
  #nowMs: number;
  #reasoning = false;
  #line = "";
  #lineCounted = false;
  #lastCommand = new LastCommand();
  /** Each try counts its own denials from 0. */
  #earlierDenials = 0;

  /** Given an `earlier` state, it carries on from that; the next line must then be a tag line. */
  constructor(identity: RunIdentity, startedMs: number, earlier?: RunState) {
    const now = timestamp(startedMs);
    const state = earlier ??
      {
        ...EMPTY_STATE,
        ...NOTHING_YET,
        started_at: now,
        updated_at: now,
        activity: { kind: "idle", text: null, since: now },
      };
    this.#state = { ...state, ...identity, agent: state.agent ?? identity.agent, counts: { ...state.counts } };
    this.#state.resume = state.resume ?? identity.resume;
    if (state.status === "waiting") this.#state.status = "running";
    this.#startedMs = startedMs;
    this.#nowMs = Math.max(startedMs, parseTime(state.updated_at) ?? 0);
  }

  /** Applies activities that were written at `ms`. Anything after the end is ignored. */
  push(activities: readonly Activity[], ms: number): void {
    for (const activity of activities) {
      if (this.#state.status === "ended") return;
      if (ms > this.#nowMs) this.#advanceTo(ms);
      if (activity.kind === "text") this.#onText(activity);
      else this.#onTag(activity);
      this.#timeWait();
    }
  }

  setCapture(capture: Outcome["capture"]): void {
    setOutcome(this.#state, { capture });
  }

  /** What the run is doing, at a fraction of the cost of a snapshot. Valid until the next `push`. */
  currentWork(): CurrentWork {
    const { todos, counts, activity, step, waiting, requests: [oldest] } = this.#state;
    // An open request outranks a later wait, so that a busy subagent cannot hide a question.
    const shown = oldest ? { kind: oldest.kind, text: oldest.text, since: oldest.since } : waiting;
    return { todos, todo_counts: countTodos(todos), counts, activity, step, waiting: shown };
  }

  snapshot(): RunState {
    const state = this.#state;
    const { waiting, todo_counts } = this.currentWork();
    const progress = measureProgress(state, todo_counts);
    const { input, output } = state.usage ?? {};
    const tokens = input !== undefined && output !== undefined ? Math.round(input + output) : state.counts.tokens;
    return {
      ...{ ...state, status: waiting ? "waiting" : state.status, waiting, todo_counts, progress },
      eta_s: state.status === "ended" ? null : forecastSeconds(progress, state.elapsed_s),
      counts: { ...state.counts, tokens },
      doubts: findDoubts(state),
    };
  }

  #advanceTo(ms: number): void {
    if (Math.floor(ms / 1000) !== Math.floor(this.#nowMs / 1000)) this.#state.updated_at = timestamp(ms);
    this.#nowMs = ms;
    this.#state.elapsed_s = Math.floor((ms - this.#startedMs) / 1000);
  }

  /** Requests that are open together count once. */
  #timeWait(): void {
    const { waited, waiting, requests } = this.#state;
    const waits = requests.length > 0 || (waiting !== null && waitsForPerson(waiting.kind));
    if (!waited || waits === (waited.since_ms !== null)) return;
    this.#state.waited = waits
      ? { ms: waited.ms, since_ms: this.#nowMs }
      : { ms: waited.ms + Math.max(0, this.#nowMs - waited.since_ms!), since_ms: null };
  }

  #noteEdit(path: string | null): void {
    const state = this.#state;
    if (path !== null) state.edited &&= withEdit(state.edited, relativeTo(state.project.dir, path));
  }

  #onText({ text, endsLine }: ActivityOf<"text">): void {
    if (this.#reasoning) return;
    if (this.#line.length < LINE_START) this.#line = (this.#line + text).slice(0, LINE_START);
    if (this.#lineCounted ? text !== "" : text.trim() !== "") {
      if (!this.#lineCounted) this.#state.counts.text_lines++;
      this.#lineCounted = true;
      this.#state.status = "running";
      this.#state.last_text = truncate(this.#line, 240);
      this.#setActivity("text", this.#line);
    }
    if (endsLine) {
      this.#line = "";
      this.#lineCounted = false;
    }
  }

  #onTag(activity: Tagged): void {
    const state = this.#state;
    state.status = "running";
    this.#reasoning = activity.kind === "think";
    if (!isInteractive(state)) this.#lastCommand.push(activity);
    state.failed_command = this.#lastCommand.failed;
    switch (activity.kind) {
      case "start":
        state.agent ??= activity.agent;
        if (activity.model?.match(/^\(.+\)$/)) state.agent_name = truncate(activity.model.slice(1, -1), 120);
        else if (activity.model !== null && activity.model !== "?") state.model = truncate(activity.model, 120);
        if (activity.session !== "" && activity.session !== "?") this.#onSession(activity.session);
        return;
      case "result":
        this.#setResult(`${activity.subtype} ${activity.tail}`.trimEnd(), resultKind(activity.subtype));
        this.#applyFacts(readFacts(activity));
        return this.#setActivity("done", `result ${activity.subtype}`);
      case "tool":
        return this.#onTool(activity);
      case "done": {
        const call = this.#closeTool((name) => name === activity.name);
        if (call === null) this.#closeTool(() => true);
        else this.#noteEdit(editedPath(call));
        return this.#setActivity("done", activity.name);
      }
      case "error":
        state.counts.errors++;
        state.last_error = truncate(activity.text, 240);
        if (this.#closeTool((name) => isErrorOfTool(activity.text, name))) state.counts.tool_errors++;
        this.#setActivity("error", activity.text);
        return this.#applyFacts(readFacts(activity));
      case "warn":
        state.counts.warnings++;
        state.last_warning = truncate(activity.text, 240);
        return this.#applyFacts(readFacts(activity));
      case "note":
        if (isCompaction(activity.text)) state.counts.compactions++;
        return this.#onNote(readFacts(activity));
      case "fact":
        return this.#applyFacts(activity.facts);
      case "step":
        state.step = truncate(activity.text, 160);
        return this.#endWait();
      case "think":
        return this.#setActivity("think", null);
      case "idle":
        // A call that was cut off may get no closing line, and must not seem to run on into the next turn.
        if (isInteractive(state)) state.open_tools = [];
        return this.#setActivity("idle", "");
      case "usage":
        state.usage = { ...state.usage, ...activity.usage };
        return;
      case "wait":
        state.counts.waits++;
        this.#setActivity("wait", lineBody(activity));
        state.waiting = {
          kind: truncate(activity.reason, 40),
          text: truncate(activity.text, 200),
          since: state.updated_at,
        };
        return this.#applyFacts(readFacts(activity));
      case "asked":
        return this.#onAsked(activity.id);
      case "answered":
        if (activity.how === "deny") state.counts.denials++;
        state.requests = state.requests.filter(({ id }) => id !== activity.id);
        return this.#endWait();
      case "todo":
        state.counts.todo_updates++;
        state.todos = withTodo(state.todos, activity);
        return this.#endWait();
      case "metric":
        return this.#onMetric(activity);
      case "stage":
        return this.#onStage(activity);
      case "end":
        return this.#end(activity);
      case "malformed":
        return activity.tag === "end" ? this.#end(null) : undefined;
      case "say":
        return;
    }
  }

  /** Only the first session settles a resume: a person may go on to another, as with `/clear`. */
  #onSession(session: string): void {
    const { resume, session: earlier } = this.#state;
    if (resume && earlier === null) {
      this.#state.resume = { ...resume, status: session === resume.session ? "resumed" : "failed" };
    }
    this.#state.session = session;
  }

  #failPendingResume(): void {
    const { resume } = this.#state;
    if (resume?.status === "pending") this.#state.resume = { ...resume, status: "failed" };
  }

  #applyFacts(facts: Facts): void {
    const state = this.#state;
    if (facts.failure !== undefined) {
      this.#setResult(facts.failure, "error");
      state.turn_end = "failed";
    }
    if (facts.attempt !== undefined) {
      this.#lastCommand = new LastCommand();
      this.#earlierDenials = state.counts.denials;
      Object.assign(state, {
        attempts: Number(facts.attempt) || 1,
        result: null,
        limit: null,
        waiting: null,
        turn_end: null,
        outcome: null,
        step: null,
        open_tools: [],
      });
    }
    copyFacts(state, facts);
    // The agent's own total includes those that were answered here.
    const denials = Number(facts.denials) || Number(/^denied\b/.test(facts.failure ?? ""));
    state.counts.denials = Math.max(state.counts.denials, this.#earlierDenials + denials);
    if (facts.interrupted !== undefined) this.#closeTool((name) => name === facts.interrupted);
    if (facts.edited !== undefined) { for (const path of pathsIn(facts.edited)) this.#noteEdit(path); }
  }

  #setActivity(kind: RunState["activity"]["kind"], text: string | null): void {
    this.#state.activity = { kind, text: text === null ? null : truncate(text, 120), since: this.#state.updated_at };
    this.#state.turn_end = kind === "idle" ? "idle" : null;
    if (isInteractive(this.#state)) this.#state.limit = null;
    this.#endWait();
  }

  #endWait(): void {
    this.#state.waiting = null;
  }

  #onTool({ name, arg }: ActivityOf<"tool">): void {
    const body = truncate(arg === "" ? name : `${name} ${arg}`, 120);
    this.#state.counts.tools++;
    this.#state.open_tools = [...this.#state.open_tools.slice(1 - MAX_OPEN_TOOLS), body];
    this.#setActivity("tool", body);
  }

  /** Closes the oldest call of a tool that is meant, and returns it, if there was one. */
  #closeTool(isMeant: (name: string) => boolean): string | null {
    const at = this.#state.open_tools.findIndex((body) => isMeant(body.split(" ", 1)[0]!));
    const call = this.#state.open_tools[at] ?? null;
    if (call !== null) this.#state.open_tools = this.#state.open_tools.toSpliced(at, 1);
    return call;
  }

  #onNote(facts: Facts): void {
    const isPlain = facts.changes === undefined ? Object.keys(facts).length === 0 : !this.#state.worktree;
    if (isPlain) this.#state.counts.notes++;
    this.#applyFacts(facts);
    this.#endWait();
  }

  #onAsked(id: string): void {
    const { requests, waiting, updated_at } = this.#state;
    if (requests.length > MAX_OPEN_REQUESTS || requests.some((request) => request.id === id)) return;
    this.#state.requests = [...requests, { id, ...waiting ?? { kind: "input", text: "", since: updated_at } }];
  }

  #onMetric(sample: ActivityOf<"metric">): void {
    const metrics = withSample(this.#state.metrics, sample, this.#state.elapsed_s);
    if (!metrics) return;
    this.#state.metrics = metrics;
    this.#state.counts.metrics++;
  }

  #onStage(activity: ActivityOf<"stage">): void {
    const stage = { i: activity.index, n: activity.total, name: truncate(activity.name, 80) };
    Object.assign(this.#state, { stages: withStage(this.#state, stage), stage });
    this.#setActivity("stage", lineBody(activity));
  }

  #setResult(whole: string, kind: ResultKind): void {
    const detail = truncate(whole, 400);
    this.#state.limit = null;
    this.#state.result = { subtype: detail.split(/[ :]/, 1)[0]!, detail, kind };
    setOutcome(this.#state, { kind, detail, unconfirmed: null });
    if (kind === "error") this.#failPendingResume();
  }

  #end(line: ActivityOf<"end"> | null): void {
    const state = this.#state;
    state.elapsed_s = line?.elapsedSeconds ?? state.elapsed_s;
    Object.assign(state, { status: "ended", ended_at: state.updated_at, waiting: null, step: null, requests: [] });
    state.stages = withStage(state, null);
    this.#failPendingResume();
    setOutcome(this.#state, {
      kind: OUTCOME_KINDS.find((known) => known === line?.outcome) ?? "unknown",
      exit: line?.exit ?? null,
    });
  }
}
