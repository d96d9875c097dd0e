import { attachToRun } from "../../actions/control/window.ts";
import { startInteractiveRun } from "../../actions/control/start-interactive.ts";
import { UserError } from "../../base/os/errors.ts";
import { printProblem } from "../../base/os/stdio.ts";
import { waitFor } from "../../actions/control/wait.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { attachCommand } from "../../monitor/requests.ts";
import { printStarted } from "./launch-options.ts";
import { openRun } from "./run-operand.ts";

const ENDING_PATIENCE_MS = 4000;

const NO_LIMIT = "an interactive agent stays until it is stopped. `agent-stream wait --timeout` limits a wait for it";
const NO_CHECK = "it stays open after its turn, so there is no end at which to check its work";
const NO_CAP = "it stays until it is stopped, and a cap would close it under your hands. Run it headless to cap it";
const NO_PROTOCOL = "that is for an ACP agent";
const HEADLESS_ONLY: Record<string, string> = {
  format: "its state comes from the agent's own reports, and not from its output",
  permission: "it asks by its own settings, and `agent-stream answer` can answer. --agent-arg passes a flag on",
  check: "it stays open after its turn. `agent-stream wait --until idle` waits for that",
  setup: "run that command yourself first, or give `sh -c` a command that does both after --",
  verify: NO_CHECK,
  retries: NO_CHECK,
  timeout: NO_LIMIT,
  "idle-timeout": NO_LIMIT,
  "wait-for-limit": "it stays open at a limit, and `agent-stream send` makes it go on",
  "max-cost": NO_CAP,
  "max-tokens": NO_CAP,
  linger: NO_LIMIT,
  "protocol-version": NO_PROTOCOL,
  "start-timeout": NO_PROTOCOL,
};

export function refuseHeadlessFlags(flags: object): void {
  const flag = Object.keys(HEADLESS_ONLY).find((name) => name in flags);
  if (flag) throw new UserError(`--${flag} cannot work with --interactive: ${HEADLESS_ONLY[flag]}.`);
}

export function hasTerminal(): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
}

/** Starts an interactive agent on this computer, and prints its id or goes to it. Resolves to the exit status. */
export async function launchInteractive(spec: RunSpec, detach: boolean): Promise<number> {
  if (!detach && !hasTerminal()) {
    throw new UserError("--interactive needs a terminal to take to the agent's window. Add --detach to do without.");
  }
  const { id, dir } = await startInteractiveRun(spec);
  return detach ? await printStarted({ id }) : await visitWindow(dir);
}

/** Goes to a new run's window, and afterwards says what became of the run. Resolves to the exit status. */
export async function visitWindow(wanted: string, boardFile?: string): Promise<number> {
  await using run = await openRun(wanted, boardFile);
  // An agent that fails at once has no window left to go to.
  const status = await attachToRun(await run.look()).catch(async (error) => {
    if (!(error instanceof UserError)) throw error;
    const { entries } = await waitFor([run], [await run.look()], { timeoutMs: ENDING_PATIENCE_MS });
    if (entries[0]!.open) await printProblem(error.message);
    return 1;
  });
  const entry = await run.look();
  if (entry.open) {
    await printProblem(`the agent carries on. \`${attachCommand(entry) ?? "agent-stream list"}\` leads back to it.`);
    return status;
  }
  if (entry.health !== "done") await printProblem(`${entry.health}: ${entry.reason}`);
  return entry.state?.outcome?.exit ?? 1;
}
