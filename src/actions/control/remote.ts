import { truncateLine } from "../../base/text/sanitise.ts";
import type { Machine } from "../../monitor/machine.ts";
import type { UnconfirmedAction } from "../../store/unconfirmed-action.ts";
import { UserError } from "../../base/os/errors.ts";
import { ProgramMissing, type RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { Refusal } from "./refusal.ts";
import { commandsFromAfar } from "../../monitor/advice.ts";

/** What agent-stream on another machine said it did. It may be any release, so its words are all that is known. */
export interface Relayed {
  kind: "relayed";
  text: string;
  /** Its warnings, or "". */
  warning: string;
}

/** How every release words it when someone else answered first. */
const ALREADY_ANSWERED = /^request \S+ (has been answered already|was already (allowed|denied|answered))\./;

/** Runs agent-stream on another machine. Its failure there becomes our refusal, under the machine's name. */
export async function runRemotely(machine: Machine, args: readonly RemoteArgument[], stdin?: string): Promise<Relayed> {
  const { stdout, warning } = await remoteOutput(machine, args, stdin);
  return { kind: "relayed", text: truncateLine(stdout, 2000).trim(), warning };
}

/** The same, for a caller that needs all that was printed. `stdout` is untrusted. */
export async function remoteOutput(
  machine: Machine,
  args: readonly RemoteArgument[],
  stdin?: string,
): Promise<{ stdout: string; warning: string }> {
  const { code, stdout, stderr } = await machine.remote!.run(args, stdin);
  const warning = commandsFromAfar(truncateLine(stderr.replace(/^agent-stream: /, ""), 1000).trim(), machine);
  if (code === 0) return { stdout, warning };
  const message = `${machine.name}: ${warning || `agent-stream exited with ${code}`}`;
  throw new Refusal(ALREADY_ANSWERED.test(warning) ? "already-answered" : "refused-remotely", message, code);
}

/** How every release words it when an answer was left for a recorder that is slow to take it. */
const NOT_TAKEN_YET = "the answer is saved";

/**
 * Runs what must not happen twice. When the outcome is not known, the action's note stays, and the refusal says so and
 * ends with `howToRepeat`.
 */
export async function runRemotelyOnce(
  machine: Machine,
  args: readonly RemoteArgument[],
  { action, howToRepeat, stdin }: { action: UnconfirmedAction; howToRepeat: string; stdin?: string },
): Promise<Relayed> {
  try {
    const said = await runRemotely(machine, args, stdin);
    action.settle();
    return said;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const isInDoubt = error instanceof Refusal
      ? error.exitCode > 128 || error.message.includes(NOT_TAKEN_YET)
      : error.exitCode === 1 && !(error instanceof ProgramMissing);
    if (isInDoubt) {
      throw new Refusal("may-have-acted", `${error.message.replace(/\.?$/, ".")} It may have acted. ${howToRepeat}`);
    }
    // This attempt did nothing, which says nothing of an earlier one.
    if (!action.earlier) action.settle();
    throw error;
  }
}
