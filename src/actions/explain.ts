import { type Assurance, describeDoubts, isStale } from "../model/state/assurance.ts";
import { sanitise, truncateLine } from "../base/text/sanitise.ts";
import type { Health } from "../model/health/health.ts";
import type { RecorderStatus } from "../model/health/heartbeat.ts";
import type { HeartbeatReading } from "../model/health/judge.ts";
import { isInteractive, parseTime, type RunState, TEXT_FORMAT } from "../model/state/run-state.ts";
import { detailLines, type LoggedRequest } from "../model/state/requests.ts";
import { formatDuration, plural } from "../base/text/units.ts";
import { entryAssurance, type RunEntry } from "../monitor/entry.ts";
import type { RecordSnapshot } from "../monitor/machine.ts";
import { describeConversation } from "../model/state/resume.ts";
import { answerCommand, openRequests, runArguments } from "../monitor/requests.ts";
import { type Action, isAnswerable, isAvailable } from "./available-actions.ts";
import { isQueued, type Queued } from "../model/queue.ts";

const TAIL_BYTES = 4096;
const TAIL_LINES = 8;

/** One thing that was consulted. `age_s` is how long ago it was last so, by the clock of the run's machine. */
export interface Signal {
  signal: string;
  value: string;
  age_s: number | null;
}

/** Why a run has its health, and what to do about it. Every text is clean for a terminal. */
export interface Explanation {
  id: string | null;
  name: string | null;
  machine: string | null;
  health: Health;
  assurance: Assurance | null;
  reason: string;
  evidence: Signal[];
  /** What it waits for a person to decide, in full. */
  requests: { id: string; kind: string; detail: string[] }[];
  /** What the agent was last doing. */
  doing: string[];
  /** The end of stderr; for a text worker, of both its outputs. */
  stderr: string[];
  /** What its window shows, for an interactive agent that is `unknown`. */
  screen: string | null;
  next: NextStep[];
}

type NextStep = { command: string; why: string };

const RECORDER_WORDS: Record<RecorderStatus, string> = {
  unwatched: "is alive, but its sidecar is not running",
  alive: "is running",
  suspended: "is suspended",
  gone: "no longer exists",
  rebooted: "belonged to an earlier boot",
  elsewhere: "is on another host or in a container, so it cannot be checked",
  locked: "holds its lock, but cannot be seen from here",
  unreadable: "cannot be looked for from here",
};

const SOURCE_WORDS = new Map([
  ["events", "events: the agent's own reports"],
  ["session file", "session file: what the agent writes to disk"],
  ["terminal", "terminal: what the agent announces to it"],
  ["screen", "screen: what its window shows, which can only raise an alarm"],
  ["none", "none: only its processes are watched"],
]);

/** Gathers the evidence for a run's health. `now` is this computer's clock. */
export async function explain(entry: RunEntry, now: number): Promise<Explanation> {
  const { snapshot, state } = entry;
  const requests = await openRequests(entry);
  const age = (time: number | null): number | null =>
    time === null ? null : Math.max(0, Math.floor((now - entry.clockOffset - time) / 1000));
  const machineSignal: Signal[] = entry.health === "offline" && entry.machine.name !== null
    ? [{
      signal: "machine",
      value: `${entry.machine.name} does not answer`,
      age_s: age(entry.since! - entry.clockOffset),
    }]
    : [];
  return {
    id: entry.id && truncateLine(entry.id, 200),
    name: entry.name && truncateLine(entry.name, 200),
    machine: entry.machine.name,
    health: entry.health,
    assurance: entryAssurance(entry),
    reason: entry.reason,
    evidence: [...machineSignal, ...snapshot ? recordSignals(snapshot, age) : [], ...checkSignals(entry)]
      .map((signal) => ({ ...signal, value: truncateLine(signal.value, 400) })),
    requests: requests.map((request) => ({ id: request.id, kind: request.kind, detail: detailLines(request) })),
    doing: state ? lastDoing(state).map((line) => truncateLine(line, 300)) : [],
    stderr: await tailOfStderr(entry),
    screen: await screenIfUnknown(entry),
    next: nextSteps(entry, requests.find((request) => isAnswerable(entry, request))),
  };
}

type Age = (time: number | null) => number | null;

function recordSignals({ file, modified, heartbeat }: RecordSnapshot, age: Age): Signal[] {
  const { state } = file;
  if (!state) return [{ signal: "state", value: file.problem, age_s: age(modified) }];
  if (isQueued(state)) return queueSignals(state.queue!, heartbeat, age);
  const signals: Signal[] = [{ signal: "state", value: state.status, age_s: age(modified) }];
  const { waiting, result, outcome } = state;
  const conversation = describeConversation(state);
  if (conversation) signals.push({ signal: "conversation", value: conversation, age_s: null });
  if (isInteractive(state) && state.source !== null) {
    signals.push({ signal: "source", value: SOURCE_WORDS.get(state.source) ?? state.source, age_s: null });
  }
  if (waiting) {
    signals.push({ signal: "wait", value: `${waiting.kind} ${waiting.text}`, age_s: age(parseTime(waiting.since)) });
  }
  if (state.status !== "ended") {
    return [
      ...signals,
      ...heartbeat ? heartbeatSignals(heartbeat, age) : [{ signal: "heartbeat", value: "none", age_s: null }],
    ];
  }
  const age_s = age(parseTime(state.ended_at));
  return [
    ...signals,
    { signal: "verdict", value: result?.detail ?? "none", age_s },
    { signal: "exit", value: String(outcome?.exit ?? "unknown"), age_s },
    { signal: "outcome", value: outcome?.kind ?? "unknown", age_s },
    { signal: "capture", value: outcome?.capture ?? "unknown", age_s },
  ];
}

function queueSignals({ added_at, after }: Queued, server: HeartbeatReading | null, age: Age): Signal[] {
  const value = server
    ? `process ${server.beat.pid} on ${server.beat.host} ${RECORDER_WORDS[server.recorder]}`
    : "none";
  return [
    { signal: "state", value: "added to the queue, and not started", age_s: age(parseTime(added_at)) },
    ...after === null ? [] : [{ signal: "after", value: after, age_s: null }],
    { signal: "server", value, age_s: server && 0 },
    ...server
      ? [{ signal: "heartbeat", value: `the server's beat ${server.beat.beat}`, age_s: age(server.modified) }]
      : [],
  ];
}

function heartbeatSignals({ beat, modified, recorder }: HeartbeatReading, age: Age): Signal[] {
  const used = `${(beat.cpu_ms / 1000).toFixed(1)}s of CPU, ${(beat.io_bytes / 2 ** 20).toFixed(1)} MiB of I/O`;
  return [
    {
      signal: beat.stand_in ? "agent" : "recorder",
      value: `process ${beat.pid} on ${beat.host} ${RECORDER_WORDS[recorder]}`,
      age_s: 0,
    },
    {
      signal: "heartbeat",
      value: `beat ${beat.beat}; the stall time is ${formatDuration(beat.stall_after_s)}`,
      age_s: age(modified),
    },
    { signal: "output", value: "the worker last printed", age_s: age(modified - beat.silent_s * 1000) },
    { signal: "activity", value: "its processes last did real work", age_s: age(modified - beat.inactive_s * 1000) },
    {
      signal: "processes",
      value: beat.worker
        ? `${plural(beat.processes, "process", "processes")} in and under group ${beat.worker.pid}; ${used}`
        : "none is running",
      age_s: age(modified),
    },
  ];
}

function lastDoing(state: RunState): string[] {
  const item = state.todos.find(({ status }) => status === "active");
  const { activity, stage } = state;
  return [
    ...state.open_tools.slice(-5).map((tool) => `running ${tool}`),
    activity.kind === "think" && "thinking",
    activity.kind === "done" && `finished ${activity.text}`,
    activity.kind === "tool" && state.open_tools.length === 0 && `running ${activity.text}`,
    state.step && `step: ${state.step}`,
    stage && `stage ${stage.i}/${stage.n} ${stage.name}`,
    item?.text && `plan item ${item.n}/${state.todos.length}: ${item.text}`,
    state.last_text && `last said: ${state.last_text}`,
    state.last_error && `last error: ${state.last_error}`,
    state.last_warning && `last warning: ${state.last_warning}`,
  ].filter((line): line is string => Boolean(line));
}

async function tailOfStderr({ machine, snapshot, state, health }: RunEntry): Promise<string[]> {
  if (!snapshot || !state || health === "offline") return [];
  const file = state.format === TEXT_FORMAT ? "log" : "stderr";
  const part = await machine.read(snapshot.dir, file, -TAIL_BYTES, TAIL_BYTES).catch(() => null);
  const lines = sanitise(new TextDecoder().decode(part?.bytes).replaceAll("\r", "\n")).split("\n");
  if (part && part.size > TAIL_BYTES && lines.length > 2) lines.shift();
  return lines.filter((line) => line.trim() !== "").slice(-TAIL_LINES).map((line) => truncateLine(line, 300));
}

async function screenIfUnknown(entry: RunEntry): Promise<string | null> {
  if (entry.health !== "unknown" || !isAvailable(entry, "peek")) return null;
  return await (await import("./control/window.ts")).peekAt(entry).catch(() => null);
}

/** `request` is the first one that `answer` would accept. */
function nextSteps(entry: RunEntry, request: LoggedRequest | undefined): NextStep[] {
  const run = runArguments(entry);
  const step = (command: string, why: string): NextStep => ({ command: `agent-stream ${command}`, why });
  const offer = (action: Action, why: string, words = ""): NextStep[] =>
    isAvailable(entry, action) ? [step(`${action} ${run}${words}`, why)] : [];
  const follow = step(`follow ${run}`, entry.open ? "see everything so far, and keep up" : "see the whole run");
  const heartbeat = entry.snapshot?.heartbeat;
  const resume = offer("send", "continue the conversation as a new run", ' "carry on"');
  const answer = request
    ? [{ command: answerCommand(entry, request), why: request.kind === "input" ? "answer the question" : "or deny" }]
    : [];
  if (isQueued(entry.state) && entry.health !== "offline") {
    const on = entry.machine.name === null ? "" : ` --on ${entry.machine.name}`;
    const carryOn = heartbeat?.recorder === "suspended"
      ? [{ command: `kill -CONT ${heartbeat.beat.pid}`, why: "wake the queue's server, on its own machine" }]
      : entry.health === "stalled" || entry.health === "unknown"
      ? [step(`queue resume${on}`, "have the queue served again")]
      : [];
    return [...carryOn, step(`queue${on}`, "see the whole queue"), ...offer("stop", "take it out of the queue")];
  }
  if (entry.open && isInteractive(entry.state)) {
    const where = entry.machine.name === null ? "" : `, on ${entry.machine.name}`;
    const when = entry.health === "working" ? ", once this turn is over" : "";
    const steps = [
      ...answer,
      ...offer("send", `give it its next prompt${when}`, ' "YOUR PROMPT"'),
      ...offer("peek", "print its screen"),
      ...offer("attach", `go to its terminal${where}`),
    ];
    const isOutOfReach = steps.length === 0 && entry.health !== "offline";
    return [
      ...steps,
      isOutOfReach ? { ...follow, why: `${follow.why}; it is answered in its own terminal${where}` } : follow,
    ];
  }
  switch (entry.health) {
    case "blocked":
      return request ? answer : [follow];
    case "stalled":
      return heartbeat?.recorder === "suspended"
        ? [{ command: `kill -CONT ${heartbeat.beat.pid}`, why: "wake the recorder, on its own machine" }]
        : [follow, ...offer("stop", "stop it and everything it started")];
    case "crashed":
      return [follow, ...offer("stop", "stop whatever outlived the recorder, before any restart"), ...resume];
    case "done":
      return [...offer("read", "print its final answer"), ...offer("merge", "merge its work into your branch"), follow];
    case "failed":
    case "unconfirmed":
      return [follow, ...resume];
    case "unknown":
      return entry.snapshot
        ? [step(`state --rebuild ${run}`, "derive the state from the rest of the record"), follow]
        : [];
    default:
      return [follow];
  }
}

/** What speaks for and against a success. */
function checkSignals({ state, treeNow = null }: RunEntry): Signal[] {
  if (!state) return [];
  const { verification: check, doubts } = state;
  const stale = isStale(state, treeNow);
  const files = stale === null ? "were not compared" : stale ? "have changed" : "are the same";
  const ending = check?.status === "passed" ? `passed; the files ${files}` : `failed with ${check?.exit}`;
  return [
    ...check ? [{ signal: "check", value: `\`${truncateLine(check.command, 200)}\` ${ending}`, age_s: null }] : [],
    ...doubts.map((doubt) => ({ signal: "doubt", value: `${doubt}: ${describeDoubts(state, [doubt])}`, age_s: null })),
  ];
}
