// The queue of another machine, through the agent-stream that is installed there.
import { UserError } from "../../base/os/errors.ts";
import { sleep } from "../../base/os/time.ts";
import type { RunOptions } from "../../model/run-spec.ts";
import type { Machine } from "../../monitor/machine.ts";
import { ProgramMissing, type ProgramResult } from "../../monitor/ssh/remote-program.ts";
import { UnconfirmedAction } from "../../store/unconfirmed-action.ts";
import { remoteOutput } from "../control/remote.ts";
import { Refusal } from "../control/refusal.ts";
import { WAIT_EXITS } from "../control/wait.ts";
import type { NewTask } from "./add.ts";
import { commandsFromAfar } from "../../monitor/advice.ts";

/** Well inside the time that one remote command is given. */
const WAIT_STEP_MS = 30_000;

/** `flags` are the options that mean the same there. Resolves to what it printed. */
export async function addRemotely(
  machine: Machine,
  tasks: readonly NewTask[],
  { cwd, command = [] }: RunOptions,
  flags: readonly string[],
): Promise<{ stdout: string; warning: string }> {
  using action = await UnconfirmedAction.open("queue", machine.name, tasks, flags, cwd, command);
  const look = commandsFromAfar("`agent-stream queue` shows whether they were added", machine);
  if (action.earlier) {
    action.settle();
    throw new Refusal(
      "may-have-acted",
      `an earlier attempt to add these tasks was never confirmed. ${look}; if not, repeat this.`,
    );
  }
  action.begin("add");
  const place = cwd === undefined ? [] : ["--cwd", { path: cwd }];
  try {
    const said = await remoteOutput(
      machine,
      ["queue", "add", ...flags, ...place, "--task-list", "-", "--", ...command],
      JSON.stringify(tasks),
    );
    action.settle();
    return said;
  } catch (error) {
    if (!isLostConnection(error)) action.settle();
    throw isLostConnection(error)
      ? new Refusal("may-have-acted", `${error.message.replace(/\.?$/, ".")} ${look}.`)
      : error;
  }
}

/** Waits in steps, and through a machine's silence. */
export async function waitRemotely(
  machine: Machine,
  flags: readonly string[],
  timeoutMs = Infinity,
): Promise<ProgramResult> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const stepMs = Math.max(0, Math.min(WAIT_STEP_MS, Math.round(deadline - performance.now())));
    let result: ProgramResult;
    try {
      result = await machine.remote!.run(["queue", "wait", ...flags, "--timeout", `${stepMs}ms`]);
    } catch (error) {
      if (!isLostConnection(error)) throw error;
      result = { code: WAIT_EXITS.timeout, stdout: "", stderr: error.message };
      await sleep(machine.pollMs);
    }
    if (result.code !== WAIT_EXITS.timeout || performance.now() >= deadline) return result;
  }
}

function isLostConnection(error: unknown): error is UserError {
  return error instanceof UserError && error.exitCode === 1 &&
    !(error instanceof Refusal || error instanceof ProgramMissing);
}
