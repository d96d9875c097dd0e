import { truncate } from "../base/text/sanitise.ts";
import type { TodoStatus } from "../model/activity/activity.ts";
import { type ParsedState, parseState } from "../model/state/parse-state.ts";
import type { NameHolder } from "../store/name-holders.ts";
import { parseTime, type RunState, type Todo } from "../model/state/run-state.ts";
import type { FileText } from "../base/os/files.ts";
import type { RecordSnapshot } from "./machine.ts";

/** A state's own time is in whole seconds, and it is saved a moment later. */
const SAVE_LAG_MS = 3000;
const MAX_TEXT = 1000;
const NONE: never[] = [];
const NO_METRICS = {};
const blankTodos = new Map<string, Todo>();

/** A snapshot of a state file, before anyone has looked for a heartbeat. */
export function readSnapshot(dir: string, read: FileText, modified: number | null, keepsJson: boolean): RecordSnapshot {
  const parsed: ParsedState = read.text === null ? { state: null, problem: read.problem } : parseState(read.text);
  if (!parsed.state) return unreadable(dir, `state.json ${parsed.problem}`, modified);
  const json = keepsJson ? read.text : null;
  return {
    dir,
    file: { state: abridge(parsed.state) },
    json,
    modified: writeTime(parsed.state, modified),
    heartbeat: null,
  };
}

/** When a state was written. A file much newer than what it says of itself has been copied or unpacked. */
function writeTime(state: RunState, fileTime: number | null): number | null {
  const said = parseTime(state.updated_at);
  return said !== null && fileTime !== null && fileTime - said > SAVE_LAG_MS ? said : fileTime;
}

/** A record that has no state file. */
export function withoutState(dir: string, modified: number | null): RecordSnapshot {
  return { ...unreadable(dir, "state.json is missing", modified), stateMissing: true };
}

/** A folder that may not be opened. Its time is that of the last heartbeat or state that was written in it. */
export function closedSnapshot(dir: string, modified: number | null): RecordSnapshot {
  return unreadable(dir, "permission to open its folder is denied", modified);
}

/** A named run that goes on though its record has been deleted. */
export function deletedSnapshot({ dir, name }: NameHolder): RecordSnapshot {
  return { ...unreadable(dir, "it has been deleted", null), deleted: { name } };
}

export function unreadable(dir: string, problem: string, modified: number | null): RecordSnapshot {
  return { dir, file: { state: null, problem }, json: null, modified, heartbeat: null };
}

/**
 * A state small enough to keep ten thousand of: long texts are cut, and an ended run loses its metrics, stages and the
 * words of its plan. A view of one run reads the whole file for itself.
 */
function abridge(state: RunState): RunState {
  cutTexts(state);
  state.record = null;
  if (state.status !== "ended") return state;
  state.metrics = NO_METRICS;
  state.stages = state.open_tools = state.requests = NONE;
  state.todos = state.todos.length === 0 ? NONE : state.todos.map(({ status }, at) => blankTodo(at + 1, status));
  // The validator builds an object key by key, which leaves it a hash table several times the size of a copy.
  return { ...state };
}

function cutTexts(holder: object): void {
  const fields = holder as Record<string, unknown>;
  for (const key in fields) {
    const value = fields[key];
    // Copied, because a slice would keep the whole text in memory.
    if (typeof value === "string" && value.length > MAX_TEXT) fields[key] = [...truncate(value, MAX_TEXT)].join("");
    else if (typeof value === "object" && value !== null && key !== "history") cutTexts(value);
  }
}

function blankTodo(n: number, status: TodoStatus): Todo {
  const key = `${n} ${status}`;
  if (!blankTodos.has(key)) blankTodos.set(key, { n, text: "", status });
  return blankTodos.get(key)!;
}
