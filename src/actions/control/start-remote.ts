import { commandsFromAfar } from "../../monitor/advice.ts";
import { Board } from "../../monitor/board.ts";
import type { RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { startDetached } from "../../recorder/headless/detach.ts";
import { newRunId } from "../../store/record/run-id.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { runRemotelyOnce } from "./remote.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { allEntries, BoardMonitor } from "../../monitor/board-monitor.ts";
import { parseTime } from "../../model/state/run-state.ts";
import { dirname } from "../../base/os/paths.ts";
import { UnconfirmedAction } from "../../store/unconfirmed-action.ts";
import { Refusal } from "./refusal.ts";

/** How every release refuses an id that is in use. */
const ID_IS_TAKEN = "already holds a run";
const STARTED_EARLIER = "an earlier attempt, which was never confirmed, did start this run. Nothing new was started.";
/** Start times are whole seconds, and the offset between two clocks is known only roughly. */
const CLOCK_DOUBT_MS = 5000;

/** A run that was started on a machine of the board, with that machine's warnings, or "". */
export interface RemoteStart {
  machine: string;
  id: string;
  warning: string;
}

/**
 * Starts a detached run on a machine of the board, with its record where the board looks. `flags` are the options that
 * mean the same there.
 */
export async function startOnMachine(
  name: string,
  boardFile: string | undefined,
  options: RunSpec,
  flags: string[],
): Promise<RemoteStart> {
  const board = new Board(boardFile);
  const machine = board.machine(board.config(name), false);
  const folderOf = (id: string): string => options.dir ?? `${machine.roots[0]}/${id}`;
  if (!machine.remote) {
    const id = options.id ?? newRunId(Date.now());
    const start = options.interactive ? (await import("./start-interactive.ts")).startInteractiveRun : startDetached;
    const started: { id: string; warning?: string | null } = await start({ ...options, id, dir: folderOf(id) });
    return { machine: name, id: started.id, warning: started.warning ?? "" };
  }

  using action = await UnconfirmedAction.open("run", name, options, flags);
  // A machine refuses an id that it has already, which is what makes a repeat safe.
  const id = action.earlier?.note ?? options.id ?? newRunId(Date.now());
  const dir = folderOf(id);
  const { task, cwd, command = [] } = options;
  // A relative root is relative to the home there, whereas a relative --dir would be taken from --cwd.
  const place: RemoteArgument[] = ["--id", id, "--dir", { path: /^[~/]/.test(dir) || options.dir ? dir : `~/${dir}` }];
  if (cwd !== undefined) place.push("--cwd", { path: cwd });
  const args = ["run", "--detach", ...flags, ...place, ...taskArguments(task), "--", ...command];
  const howToRepeat = `The same command${action.begin(id) ? "" : ` with --id ${id}`} is safe to repeat, and ` +
    commandsFromAfar(`\`agent-stream explain ${id}\` shows the run if it started.`, machine);
  try {
    const { text, warning } = await runRemotelyOnce(machine, args, { action, howToRepeat, stdin: task });
    return { machine: name, id: text, warning };
  } catch (error) {
    if (!action.earlier || !(error instanceof Refusal) || !error.message.includes(ID_IS_TAKEN)) throw error;
    action.settle();
    return { machine: name, id, warning: STARTED_EARLIER };
  } finally {
    await machine.close();
  }
}

/** Continues the conversation of a run on another machine, which decides whether it can be. */
export async function sendRemotely(board: Board, run: RunMonitor, task: string, flags: string[]): Promise<RemoteStart> {
  const { machine, dir } = run;
  const name = machine.name!;
  const entry = await run.look();
  if (!entry.snapshot) throw new Refusal("offline", `${name}: ${entry.reason}`);
  // If an earlier attempt did act, a name or `last` now means the run that it started.
  for (const from of [entry.state?.continues, dir]) {
    if (!from) continue;
    using attempt = await UnconfirmedAction.open("send", name, from, task);
    const id = attempt.earlier && await findContinuation(board, name, from, attempt.earlier.atMs);
    if (!id) continue;
    attempt.settle();
    return { machine: name, id, warning: STARTED_EARLIER };
  }
  using action = await UnconfirmedAction.open("send", name, dir, task);
  const howToRepeat = action.begin(dir)
    ? "The same command is safe to repeat."
    : commandsFromAfar("Look at `agent-stream list` before you repeat it.", machine);
  const args = ["send", "--detach", ...flags, ...taskArguments(task), dir];
  const { text, warning } = await runRemotelyOnce(machine, args, { action, howToRepeat, stdin: task });
  return { machine: name, id: text, warning };
}

/** The id of a run that has taken up the conversation in `dir` since a moment. Throws when that cannot be seen. */
async function findContinuation(board: Board, name: string, dir: string, sinceMs: number): Promise<string | null> {
  const entries = allEntries(await new BoardMonitor([board.machine(board.config(name), false, dirname(dir))]).once());
  const silence = entries.find(({ kind }) => kind === "no signal");
  if (silence) throw new Refusal("offline", `${name}: ${silence.reason}`);
  return entries.find(({ state, clockOffset }) =>
    state?.continues === dir && (parseTime(state.started_at) ?? Infinity) + clockOffset >= sinceMs - CLOCK_DOUBT_MS
  )?.id ?? null;
}

/** How to hand a task over. Stdin has room for any, but is read like a file: without a BOM and the last line ends. */
export function taskArguments(task: string | undefined): string[] {
  if (task === undefined) return [];
  return /^\uFEFF|[\r\n]$/.test(task) ? ["--task", task] : ["--task-file", "-"];
}
