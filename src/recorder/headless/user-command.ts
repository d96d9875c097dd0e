// A run's set-up and its check: shell commands of the user's own, run in its folder under its limits.

import type { Supervisor } from "./supervisor.ts";
import type { RunningWorker } from "./two-way-worker.ts";
import { sanitise, truncateLine } from "../../base/text/sanitise.ts";
import { concat } from "../../base/json/lines.ts";
import { startOneWay } from "./start-worker.ts";
import { UserError } from "../../base/os/errors.ts";
import { formatBytes } from "../../base/text/units.ts";
import { remark } from "../../model/activity/facts.ts";
import { summariseStderr } from "../explain-failure.ts";
import { SIGNAL_EXITS } from "../../base/os/programs.ts";

/** A command that prints more than this is stopped, and has failed. */
export const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const TAIL_BYTES = 16 * 1024;
const NARRATED_LINES = 12;
const STEP_EVERY_MS = 1000;

export interface CommandResult {
  /** Never 0 for a command that was stopped. */
  exit: number;
  /** Why it failed, with its last words; null if it passed. */
  failure: string | null;
  /** The end of its output. */
  tail: string;
}

/** Runs one, saves its output in the record under its role, and narrates it as a tool call. */
export async function runUserCommand(
  role: "setup" | "verify",
  command: string,
  supervisor: Supervisor,
): Promise<CommandResult> {
  const { record } = supervisor;
  const { dir, cwd } = record.header;
  using output = record.openOutput(role);
  let tail: Uint8Array = new Uint8Array();
  let size = 0;
  let steppedAt = performance.now();
  let running: RunningWorker | undefined;
  const lastLines = (): string[] =>
    sanitise(new TextDecoder().decode(tail).replaceAll("\r", "\n")).split("\n").filter((line) => line.trim() !== "");
  const take = (bytes: Uint8Array): void => {
    if (size > MAX_OUTPUT_BYTES) return;
    if ((size += bytes.length) > MAX_OUTPUT_BYTES) running?.stop();
    output.append(bytes);
    tail = concat([tail, bytes]).subarray(-TAIL_BYTES);
    supervisor.noteOutput();
    if (performance.now() - steppedAt < STEP_EVERY_MS) return;
    steppedAt = performance.now();
    supervisor.write([{ kind: "step", text: truncateLine(`${role}: ${lastLines().at(-1) ?? ""}`, 120) }]);
  };

  supervisor.write([{ kind: "tool", name: role, arg: truncateLine(command, 83) }]);
  let exit: number;
  try {
    const env = { AGENT_STREAM_PARENT: dir, run: dir };
    running = startOneWay({
      command: ["/bin/sh", "-c", command],
      cwd: cwd!,
      env,
      mergesOutput: true,
      onStdout: take,
      onStderr: take,
    });
    exit = await supervisor.supervise(running);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    take(new TextEncoder().encode(`${error.message}\n`));
    exit = error.exitCode;
  }
  const cutShort = size > MAX_OUTPUT_BYTES
    ? `printed more than ${formatBytes(MAX_OUTPUT_BYTES)}`
    : supervisor.checkStop() && "was stopped";
  const lines = lastLines();
  const shown = lines.slice(exit === 0 ? -1 : -NARRATED_LINES).map((line) => remark("note", line));
  if (exit === 0 && !cutShort) {
    supervisor.write([...shown, { kind: "done", name: role }]);
    return { exit, failure: null, tail: lines.join("\n") };
  }
  const lastWords = cutShort ? null : summariseStderr(lines.join("\n"));
  const failure = `${cutShort ?? `exited with ${exit}`}${lastWords ? `: ${lastWords}` : ""}`;
  supervisor.write([...shown, remark("error", `${role}: ${failure}`)]);
  return {
    exit: exit || SIGNAL_EXITS.SIGTERM,
    failure: `\`${truncateLine(command, 100)}\` ${failure}`,
    tail: lines.join("\n"),
  };
}
