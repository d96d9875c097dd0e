import type { RosterEntry } from "../../store/config/roster-file.ts";
import type { Health } from "../../model/health/health.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { quoted } from "../../base/os/errors.ts";
import { findProgram } from "../../base/os/programs.ts";
import { formatDuration, plural } from "../../base/text/units.ts";
import { isOnlyAShell } from "./bare-shell.ts";
import { isHeld } from "./holds.ts";
import { interactiveCommand } from "./seat-launch.ts";
import { decideRestart, type SeatState } from "./restart-policy.ts";

export type SeatStatus = SeatState["kind"] | "stopped" | "no-agent" | "invalid";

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
}

/** `fleetIsBusy` says that a `fleet up` is at work, and will get to the seats that are missing. */
export function reportSeat(
  entry: RosterEntry,
  runs: readonly RunEntry[],
  now: number,
  fleetIsBusy = false,
): SeatReport {
  const standing = decideRestart(entry.seat?.restart ?? "crashed", runs, now);
  const { run } = standing;
  const report = (status: SeatStatus, health: Health, reason: string): SeatReport => {
    const ok = ["starting", "running", "finished"].includes(status);
    return { name: entry.name, status, ok, health, reason, id: run?.id ?? null };
  };
  if (!entry.seat) return report("invalid", run?.open ? run.health : "offline", entry.problem);
  switch (standing.kind) {
    case "starting":
      return report("starting", standing.run.health, "Still starting.");
    case "running":
      return isOnlyAShell(entry.seat, standing.run)
        ? report(
          "no-agent",
          standing.run.health,
          `Not running its agent: its window holds only a shell. \`agent-stream fleet restart ${entry.name}\` starts it afresh.`,
        )
        : report("running", standing.run.health, standing.run.reason);
    case "finished":
    case "failed":
      return report(standing.kind, standing.run.health, standing.run.reason);
  }
  if (isHeld(entry.name, run)) {
    return report("stopped", "offline", "Not running its agent: it was stopped. `agent-stream fleet up` starts it.");
  }
  if (standing.kind === "missing" && fleetIsBusy) {
    return report("starting", "offline", "Still starting: `fleet up` is at work.");
  }
  const program = entry.seat.interactive ? interactiveCommand(entry.seat)[0]! : null;
  // Such a start leaves no record to tell of it.
  if (program !== null && "problem" in findProgram(program, entry.seat.cwd)) {
    const reason = `Not running its agent: ${quoted(program)} cannot be started. Check its name and your PATH.`;
    return report(standing.kind, "offline", reason);
  }
  return report(standing.kind, "offline", whyMissing(standing, now));
}

export function whyMissing(standing: SeatState, now: number): string {
  const { run } = standing;
  if (standing.kind === "backing-off") {
    const wait = formatDuration(Math.ceil((standing.untilMs - now) / 1000));
    return `Not running its agent: backing off for ${wait} after ${
      plural(standing.failures, "failure")
    } in a row. ${standing.run.reason}`;
  }
  if (run?.health === "failed") return `Not running its agent. ${run.reason}`;
  return `Not running its agent: ${
    run ? `its last run is ${run.health}` : "it has no run yet"
  }. \`agent-stream fleet up\` starts it.`;
}
