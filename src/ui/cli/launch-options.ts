import { DOUBTS } from "../../model/state/run-state.ts";
import type { Flags } from "./command.ts";
import { choiceFlag, countFlag, dollarsFlag, durationFlag } from "./values.ts";
import type { RunOptions, RunSpec } from "../../model/run-spec.ts";
import { succeeded } from "../../model/state/outcome.ts";
import { UserError } from "../../base/os/errors.ts";
import { print, printProblem } from "../../base/os/stdio.ts";

/** How a run is supervised: the options that `run` and `send` share. */
export const LAUNCH_OPTIONS = {
  detach: { help: "Print the run's id and return; the run outlives this terminal" },
  check: { help: "Exit with 0 if the run really succeeded and with 1 if not, whatever the worker's status" },
  verify: { value: "COMMAND", help: "Run this with sh once the agent has succeeded; if it fails, so does the run" },
  retries: { value: "N", help: "Give a failed check back to the agent up to this many times" },
  "fail-on": {
    value: "DOUBT",
    help: "Fail a success that has this doubt; several may be separated by commas",
    choices: DOUBTS,
  },
  notify: { value: "COMMAND", help: "Run this when the run blocks, stalls or ends, with its list entry on stdin" },
  timeout: { value: "DURATION", help: "Stop the run, as failed, after this long" },
  "idle-timeout": { value: "DURATION", help: "Stop the run, as failed, after this long with no sign of work" },
  "wait-for-limit": { value: "DURATION", help: "Wait up to this long for a usage limit to reset, and then go on" },
  "max-cost": { value: "USD", help: "Stop the run, as failed, once it is known to have cost more than this" },
  "max-tokens": { value: "N", help: "Stop the run, as failed, once it is known to have used more tokens, in and out" },
  "stall-after": { value: "DURATION", help: "Call the run stalled after this long with no sign of work (default: 5m)" },
  linger: { value: "DURATION", help: "Stop a worker that stays this long after its result (default: 10s)" },
} as const;

type LaunchFlags = Flags<typeof LAUNCH_OPTIONS>;

export function limitsFrom(flags: LaunchFlags): RunOptions {
  const limit = (name: "timeout" | "idle-timeout" | "stall-after"): number | undefined => {
    const ms = durationFlag(name, flags[name]);
    if (ms === 0) throw new UserError(`--${name} must be longer than 0. Leave it out to keep the default.`);
    return ms;
  };
  const maxTokens = countFlag("max-tokens", flags["max-tokens"]);
  if (maxTokens === 0) throw new UserError("--max-tokens must be 1 or more. Leave it out to have no cap.");
  return {
    maxTokens,
    maxCost: dollarsFlag("max-cost", flags["max-cost"]),
    notify: flags.notify,
    verify: flags.verify,
    retries: countFlag("retries", flags.retries),
    failOn: flags["fail-on"]?.split(",").map((doubt) => choiceFlag("fail-on", doubt.trim(), DOUBTS)!),
    timeoutMs: limit("timeout"),
    idleTimeoutMs: limit("idle-timeout"),
    stallAfterMs: limit("stall-after"),
    waitForLimitMs: flags["wait-for-limit"] === "0" ? 0 : durationFlag("wait-for-limit", flags["wait-for-limit"]),
    lingerMs: durationFlag("linger", flags.linger),
  };
}

export function refuseCheckWhenDetached(flags: LaunchFlags, detached: boolean): void {
  if (flags.check && detached) {
    throw new UserError("--check cannot wait for a detached run. `agent-stream wait` gives its verdict.");
  }
}

/** Starts a run on this computer, attached or not. Resolves to the command's exit status. */
export async function launch(options: RunSpec, flags: LaunchFlags): Promise<number> {
  if (flags.detach) {
    const { startDetached } = await import("../../recorder/headless/detach.ts");
    return await printStarted(await startDetached(options));
  }
  const { runAttached } = await import("../pane/run-attached.ts");
  const state = await runAttached(options);
  if (flags.check) return Number(!succeeded(state));
  // A run that was to be checked must not exit with 0 unless it was.
  return state.outcome?.rejected
    ? 1
    : (state.outcome?.exit ?? 1) || Number(Boolean(options.verify) && !succeeded(state));
}

/** Flags written out again as arguments, for the same command on another machine. */
export function asArguments(
  flags: Readonly<Record<string, boolean | string | string[]>>,
  ...except: string[]
): string[] {
  return Object.entries(flags).filter(([name]) => !except.includes(name))
    .flatMap(([name, value]) =>
      value === true ? [`--${name}`] : [value].flat().flatMap((each) => [`--${name}`, String(each)])
    );
}

/** Prints the id of a detached run, as `MACHINE:ID` on a board. Resolves to the exit status. */
export async function printStarted(
  { machine, id, warning }: { machine?: string; id: string; warning?: string | null },
): Promise<number> {
  if (warning) await printProblem(machine ? `${machine}: ${warning}` : warning);
  await print(machine ? `${machine}:${id}\n` : `${id}\n`);
  return 0;
}

export const ACP_OPTIONS = {
  "protocol-version": {
    value: "N",
    help: "The ACP version to offer (default: 2, falling back to 1)",
    choices: ["1", "2"],
  },
  "start-timeout": { value: "DURATION", help: "How long an ACP agent may take to be ready (default: 1m)" },
} as const;

export function acpOptionsFrom(flags: Flags<typeof ACP_OPTIONS>): Pick<RunSpec, "protocolVersion" | "startTimeoutMs"> {
  return {
    protocolVersion: countFlag("protocol-version", flags["protocol-version"]),
    startTimeoutMs: durationFlag("start-timeout", flags["start-timeout"]),
  };
}
