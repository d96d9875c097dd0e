import type { RosterEntry, Seat } from "../../store/config/roster-file.ts";
import type { Health } from "../../model/health/health.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { quoted } from "../../base/os/errors.ts";
import { findProgram } from "../../base/os/programs.ts";
import { formatDuration, plural } from "../../base/text/units.ts";
import { interactiveCommand } from "./seat-launch.ts";
import { decideRestart, failedToResume, type SeatState } from "./restart-policy.ts";
import { isSeatHeld } from "../../store/fleet-files.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";
import type { Conversation } from "../../model/state/resume.ts";

export const WAS_STOPPED = "Not running its agent: it was stopped. `agent-stream fleet up` starts it.";

/** `unknown` is for a seat whose machine gave no report. */
export const SEAT_STATUSES = [
  ...["starting", "running", "finished", "failed", "missing", "backing-off"] as const,
  ...["stopped", "no-agent", "invalid", "unknown"] as const,
] as const;

export type SeatStatus = typeof SEAT_STATUSES[number];

/** One seat, as `fleet status --json` prints it. */
export interface SeatReport {
  name: string;
  status: SeatStatus;
  /** False for a real failure. */
  ok: boolean;
  /** That of its run; `offline` when it ought to have a process and has none. */
  health: Health;
  reason: string;
  /** Its latest run. */
  id: string | null;
  /** Whether that run is fresh, or how its resume went. */
  conversation: Conversation | null;
  /** The version that started that run. */
  written_by: string | null;
}

/** Reports on one seat. `fleetIsBusy` says that a `fleet up` is at work, and will get to the seats that are missing. */
export function reportSeat(
  entry: RosterEntry,
  runs: readonly RunEntry[],
  now: number,
  fleetIsBusy = false,
): SeatReport {
  const seatState = decideRestart(entry.seat?.restart ?? "crashed", runs, now);
  const { run } = seatState;
  const report = (status: SeatStatus, health: Health, reason: string): SeatReport => {
    const ok = ["starting", "running", "finished"].includes(status) && !(run && failedToResume(run));
    const conversation = run?.state ? run.state.resume?.status ?? "fresh" : null;
    const written_by = run?.state?.written_by ?? null;
    return { name: entry.name, status, ok, health, reason, id: run?.id ?? null, conversation, written_by };
  };
  if (!entry.seat) return report("invalid", run?.open ? run.health : "offline", entry.problem);
  if (seatState.kind === "running" && isOnlyAShell(entry.seat, seatState.run)) {
    const advice = `\`agent-stream fleet restart ${entry.name}\` starts it afresh.`;
    return report("no-agent", seatState.run.health, `Not running its agent: its window holds only a shell. ${advice}`);
  }
  switch (seatState.kind) {
    case "starting":
      return report("starting", seatState.run.health, "Still starting.");
    case "running":
    case "finished":
    case "failed":
      return report(seatState.kind, seatState.run.health, seatState.run.reason);
  }
  if (isSeatHeld(entry.name, run?.snapshot?.dir)) {
    return report("stopped", "offline", WAS_STOPPED);
  }
  if (seatState.kind === "missing" && fleetIsBusy) {
    return report("starting", "offline", "Still starting: `fleet up` is at work.");
  }
  const program = entry.seat.interactive ? interactiveCommand(entry.seat)[0]! : null;
  // Such a start leaves no record to tell of it.
  if (program !== null && "problem" in findProgram(program, entry.seat.cwd)) {
    const reason = `Not running its agent: ${quoted(program)} cannot be started. Check its name and your PATH.`;
    return report(seatState.kind, "offline", reason);
  }
  return report(seatState.kind, "offline", whyMissing(seatState, now));
}

export function whyMissing(seatState: SeatState, now: number): string {
  const { run } = seatState;
  const wayOut = run && failedToResume(run) ? ` \`agent-stream fleet restart ${run.name}\` starts it afresh.` : "";
  if (seatState.kind === "backing-off") {
    const wait = formatDuration(Math.ceil((seatState.untilMs - now) / 1000));
    return `Not running its agent: backing off for ${wait} after ${
      plural(seatState.failures, "failure")
    } in a row. ${seatState.run.reason}${wayOut}`;
  }
  if (run?.health === "failed") return `Not running its agent. ${run.reason}${wayOut}`;
  return `Not running its agent: ${
    run ? `its last run is ${run.health}` : "it has no run yet"
  }. \`agent-stream fleet up\` starts it.`;
}

const PROMPTING_SHELL = /^-?(\S*\/)?(sh|bash|dash|zsh|fish|ksh|t?csh)( -[il]+)*$/;

/** Whether an interactive seat's agent has gone and left a shell prompt, as `claude; exec bash` would. */
function isOnlyAShell({ interactive, command }: Seat, { snapshot }: RunEntry): boolean {
  const beat = snapshot?.heartbeat?.beat;
  if (!interactive || !beat || PROMPTING_SHELL.test(command?.join(" ") ?? "")) return false;
  const pids = ProcessTree.abandoned(beat, null, []).sample().map(({ pid }) => pid);
  if (pids.length === 0) return false;
  try {
    const { stdout } = new Deno.Command("ps", { args: ["-o", "args=", "-p", pids.join()] }).outputSync();
    return new TextDecoder().decode(stdout).trim().split("\n").every((line) => PROMPTING_SHELL.test(line.trim()));
  } catch {
    return false;
  }
}
