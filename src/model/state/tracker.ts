import type { Activity, ActivityOf, Usage } from "../activity/activity.ts";
import { truncate } from "../../base/text/sanitise.ts";
import { lineBody, type Tagged } from "../activity/encode.ts";
import { isInteractive } from "./interactive.ts";
import { resultKind } from "./outcome.ts";
import { countTodos, forecastSeconds, Progress } from "./progress.ts";
import {
  type Counts,
  NO_OUTCOME,
  type Outcome,
  OUTCOME_KINDS,
  type RunIdentity,
  type RunState,
  STATE_SCHEMA,
  timestamp,
  type Waiting,
} from "./run-state.ts";

const MAX_OPEN_TOOLS = 256;
const MAX_REQUESTS = 256;
/** Enough UTF-16 units of a prose line to tell whether it has more than 240 code points. */
const LINE_START = 482;

export type CurrentWork = Pick<RunState, "todos" | "todo_counts" | "counts" | "activity" | "step" | "waiting">;

/**
 * Folds activities into a `RunState`. The result depends only on the lines and their times, never on how they were
 * batched, which is what lets a rebuild from the record equal the live state.
 */
export class Tracker {
  readonly #identity: RunIdentity;
  readonly #startedMs: number;
  readonly #started: string;
  readonly #progress = new Progress();
  readonly #counts: Counts = {
    tools: 0,
    tool_errors: 0,
    errors: 0,
    warnings: 0,
    notes: 0,
    waits: 0,
    text_lines: 0,
    todo_updates: 0,
    metrics: 0,
    turns: null,
    tokens: null,
  };
  #nowMs: number;
  #now: string;
  #elapsed = 0;
  #phase: "starting" | "running" | "ended" = "starting";
  #agent: string | null;
  #model: string | null = null;
  #session: string | null = null;
  #activity: RunState["activity"];
  #step: string | null = null;
  #usage: Usage | null = null;
  #wait: Waiting | null = null;
  #requests: RunState["requests"] = [];
  #openTools: { name: string; body: string }[] = [];
  #last: Record<"text" | "error" | "warning", string | null> = { text: null, error: null, warning: null };
  #result: RunState["result"] = null;
  #outcome: Outcome | null = null;
  #changes: string | null = null;
  #reasoning = false;
  #line = "";
  #lineCounted = false;

  constructor(identity: RunIdentity, startedMs: number) {
    this.#identity = identity;
    this.#agent = identity.agent;
    this.#startedMs = this.#nowMs = startedMs;
    this.#started = this.#now = timestamp(startedMs);
    this.#activity = { kind: "idle", text: null, since: this.#now };
  }

  /** Carries on from an open state. The lines that follow must begin with a tag, since prose may have been cut. */
  static resume(identity: RunIdentity, startedMs: number, state: RunState): Tracker {
    const tracker = new Tracker(identity, startedMs);
    tracker.#progress.restore(state);
    Object.assign(tracker.#counts, state.counts);
    tracker.#now = state.updated_at ?? tracker.#now;
    tracker.#nowMs = Math.max(startedMs, Date.parse(tracker.#now));
    tracker.#elapsed = state.elapsed_s;
    tracker.#phase = state.status === "waiting" ? "running" : state.status;
    tracker.#agent = state.agent;
    tracker.#model = state.model;
    tracker.#session = state.session;
    tracker.#activity = state.activity;
    tracker.#step = state.step;
    tracker.#usage = state.usage;
    tracker.#wait = state.waiting;
    tracker.#requests = [...state.requests];
    tracker.#openTools = state.open_tools.map((body) => ({ name: body.split(" ", 1)[0]!, body }));
    tracker.#last = { text: state.last_text, error: state.last_error, warning: state.last_warning };
    tracker.#result = state.result;
    tracker.#outcome = state.outcome;
    return tracker;
  }

  /** Applies activities that were written at `ms`. Anything after the end is ignored. */
  push(activities: readonly Activity[], ms: number): void {
    for (const activity of activities) {
      if (this.#phase === "ended") return;
      if (ms > this.#nowMs) this.#advanceTo(ms);
      if (activity.kind === "text") this.#onText(activity);
      else this.#onTag(activity);
    }
  }

  setCapture(capture: Outcome["capture"]): void {
    this.#setOutcome({ capture });
  }

  /** What the run is doing, at a fraction of the cost of a snapshot. Valid until the next `push`. */
  currentWork(): CurrentWork {
    const todos = this.#progress.todos;
    return {
      todos,
      todo_counts: countTodos(todos),
      counts: this.#counts,
      activity: this.#activity,
      step: this.#step,
      waiting: this.#waiting(),
    };
  }

  snapshot(): RunState {
    const ended = this.#phase === "ended";
    const waiting = this.#waiting();
    const progress = this.#progress.snapshot();
    const { input, output } = this.#usage ?? {};
    const tokens = input !== undefined && output !== undefined ? Math.round(input + output) : this.#counts.tokens;
    const { id, ...identity } = this.#identity;
    return {
      // The fields that decide a run's health come first, so that the start of the file is enough to skim.
      schema: STATE_SCHEMA,
      id,
      status: waiting ? "waiting" : this.#phase,
      ...identity,
      worktree: this.#identity.worktree && { ...this.#identity.worktree, changes: this.#changes },
      agent: this.#agent,
      model: this.#model,
      session: this.#session,
      started_at: this.#started,
      updated_at: this.#now,
      ended_at: ended ? this.#now : null,
      elapsed_s: this.#elapsed,
      activity: this.#activity,
      step: this.#step,
      usage: this.#usage,
      waiting,
      requests: [...this.#requests],
      open_tools: this.#openTools.map(({ body }) => body),
      ...progress,
      eta_s: ended ? null : forecastSeconds(progress.progress, this.#elapsed),
      counts: { ...this.#counts, tokens },
      last_text: this.#last.text,
      last_error: this.#last.error,
      last_warning: this.#last.warning,
      result: this.#result,
      outcome: this.#outcome,
    };
  }

  #waiting(): Waiting | null {
    const oldest = this.#requests[0];
    return oldest ? { kind: oldest.kind, text: oldest.text, since: oldest.since } : this.#wait;
  }

  #advanceTo(ms: number): void {
    if (Math.floor(ms / 1000) !== Math.floor(this.#nowMs / 1000)) this.#now = timestamp(ms);
    this.#nowMs = ms;
    this.#elapsed = Math.floor((ms - this.#startedMs) / 1000);
  }

  #onText({ text, endsLine }: ActivityOf<"text">): void {
    if (this.#reasoning) return;
    if (this.#line.length < LINE_START) this.#line = (this.#line + text).slice(0, LINE_START);
    if (this.#lineCounted ? text !== "" : text.trim() !== "") {
      if (!this.#lineCounted) this.#counts.text_lines++;
      this.#lineCounted = true;
      this.#phase = "running";
      this.#last.text = truncate(this.#line, 240);
      this.#doing("text", this.#line);
    }
    if (endsLine) {
      this.#line = "";
      this.#lineCounted = false;
    }
  }

  #onTag(activity: Tagged): void {
    this.#phase = "running";
    this.#reasoning = activity.kind === "think";
    switch (activity.kind) {
      case "start":
        this.#agent ??= activity.agent;
        if (activity.model !== null && activity.model !== "?") this.#model = truncate(activity.model, 120);
        if (activity.session !== "" && activity.session !== "?") this.#session = activity.session;
        return;
      case "result":
        this.#setResult(lineBody(activity).slice("result ".length), resultKind(activity.subtype));
        return this.#doing("done", `result ${activity.subtype}`);
      case "tool":
        return this.#onTool(activity);
      case "done":
        this.#openTools.splice(Math.max(0, this.#openTools.findIndex(({ name }) => name === activity.name)), 1);
        return this.#doing("done", activity.name);
      case "error":
        return this.#onError(activity.text);
      case "warn":
        return this.#onWarning(activity.text);
      case "note":
        return this.#onNote(activity.text);
      case "step":
        this.#step = truncate(activity.text, 160);
        return this.#resume();
      case "think":
        return this.#doing("think", null);
      case "idle":
        // A call that was cut off may get no closing line, and must not seem to run on into the next turn.
        if (isInteractive(this.#identity)) this.#openTools = [];
        return this.#doing("idle", "");
      case "usage":
        this.#usage = { ...this.#usage, ...activity.usage };
        return;
      case "wait":
        this.#counts.waits++;
        this.#doing("wait", lineBody(activity));
        this.#wait = { kind: truncate(activity.reason, 40), text: truncate(activity.text, 200), since: this.#now };
        return;
      case "asked":
        return this.#onAsked(activity.id);
      case "answered":
        this.#requests = this.#requests.filter(({ id }) => id !== activity.id);
        return this.#resume();
      case "todo":
        this.#counts.todo_updates++;
        this.#progress.setTodo(activity);
        return this.#resume();
      case "metric":
        if (this.#progress.addSample(activity, this.#elapsed)) this.#counts.metrics++;
        return;
      case "stage":
        this.#progress.enterStage(activity, this.#elapsed);
        return this.#doing("stage", lineBody(activity));
      case "end":
        return this.#end(activity);
      case "malformed":
        return activity.tag === "end" ? this.#end(null) : undefined;
      case "say":
        return;
    }
  }

  #doing(kind: RunState["activity"]["kind"], text: string | null): void {
    this.#activity = { kind, text: text === null ? null : truncate(text, 120), since: this.#now };
    this.#resume();
  }

  /** Open requests outlast this: `snapshot` shows the oldest, so a busy subagent cannot hide a question. */
  #resume(): void {
    this.#wait = null;
  }

  #onTool({ name, arg }: ActivityOf<"tool">): void {
    const body = truncate(arg === "" ? name : `${name} ${arg}`, 120);
    this.#counts.tools++;
    if (this.#openTools.push({ name, body }) > MAX_OPEN_TOOLS) this.#openTools.shift();
    this.#doing("tool", body);
  }

  #onError(text: string): void {
    this.#counts.errors++;
    this.#last.error = truncate(text, 240);
    const at = this.#openTools.findIndex(({ name }) => text === name || text.startsWith(`${name}:`));
    if (at >= 0) {
      this.#counts.tool_errors++;
      this.#openTools.splice(at, 1);
    }
    if (/^result [^\s:]/.test(text)) this.#setResult(text.slice("result ".length), "error");
    this.#doing("error", text);
  }

  #onWarning(text: string): void {
    this.#counts.warnings++;
    this.#last.warning = truncate(text, 240);
    const at = this.#openTools.findIndex(({ name }) => text === `${name} was interrupted`);
    if (at >= 0) this.#openTools.splice(at, 1);
  }

  #onNote(text: string): void {
    if (text.startsWith("summary: ")) this.#setOutcome({ summary: truncate(text.slice("summary: ".length), 240) });
    else if (text.startsWith("worktree: ") && this.#identity.worktree) {
      this.#changes = truncate(text.slice("worktree: ".length), 240);
    } else if (text === "plan removed") this.#progress.removePlan();
    else this.#counts.notes++;
    this.#resume();
  }

  #onAsked(id: string): void {
    if (this.#requests.length >= MAX_REQUESTS || this.#requests.some((request) => request.id === id)) return;
    this.#requests.push({ id, ...this.#wait ?? { kind: "input", text: "", since: this.#now } });
  }

  #setResult(whole: string, kind: NonNullable<RunState["result"]>["kind"]): void {
    const detail = truncate(whole, 400);
    this.#result = { subtype: detail.split(/[ :]/, 1)[0]!, detail, kind };
    this.#setOutcome({ kind, detail });
    const turns = /^[^\s:]+ \(\d+ms, (\d{1,12}) turns/.exec(detail)?.[1];
    const tokens = /^[^\s:]+ \((\d{1,15}) tokens\)/.exec(detail)?.[1];
    if (turns) this.#counts.turns = Number(turns);
    if (tokens) this.#counts.tokens = Number(tokens);
  }

  #setOutcome(part: Partial<Outcome>): void {
    this.#outcome = { ...NO_OUTCOME, ...this.#outcome, ...part };
  }

  #end(line: ActivityOf<"end"> | null): void {
    const kind = OUTCOME_KINDS.find((known) => known === line?.outcome) ?? "unknown";
    this.#phase = "ended";
    this.#elapsed = line?.elapsedSeconds ?? this.#elapsed;
    this.#wait = this.#step = null;
    this.#requests = [];
    this.#setOutcome({ kind, exit: line?.exit ?? null });
    this.#progress.end(this.#elapsed, kind === "success");
  }
}
