// Stops what is left of a seat, and starts its next run.
import { startDetached } from "../../recorder/headless/detach.ts";
import { byNewest, type RunEntry } from "../../monitor/entry.ts";
import type { Seat } from "../../store/config/roster-file.ts";
import { saveSeatWorker, seatWorkerFolder } from "../../store/seat-workers.ts";
import { forgetFailedResume } from "../../store/announced.ts";
import { runsFolder } from "../../store/record/layout.ts";
import { lacksConversation } from "../../model/state/resume.ts";
import { abandonedTree, stopLeftovers, stopRun } from "../control/stop.ts";
import { usedSoFar } from "../control/resume.ts";
import type { StartPlan } from "./plan-start.ts";
import { interactiveCommand, seatRunSpec } from "./seat-launch.ts";

const CARRY_ON = "You were interrupted, and have been started again. " +
  "Check what is already done, do not repeat it, and carry on with your task.";

/** Stops a seat's open runs and what its latest crash left behind. Throws unless all of it is gone. */
export async function stopSeatRuns(runs: readonly RunEntry[]): Promise<boolean> {
  const open = runs.filter((run) => run.open);
  const crashed = runs.filter(({ health }) => health === "crashed").sort(byNewest);
  for (const run of [...open, ...crashed.slice(0, 1)]) await stopRun(run);
  return open.length > 0;
}

/** Starts a seat in place of its `runs`, and resolves to the new run's id. */
export async function fillSeat(seat: Seat, runs: readonly RunEntry[], plan: StartPlan): Promise<string> {
  // A worker can outlive its recorder, and the seat would then be filled twice.
  await stopSeatRuns(runs);
  const lastWorker = seatWorkerFolder(seat.name);
  if (!seat.interactive && abandonedTree(lastWorker)) await stopLeftovers(lastWorker, "crashed");
  const { session } = plan;
  // This also refuses while any process is still in the conversation.
  const continues = session === null
    ? undefined
    : { dir: plan.last.snapshot!.dir, session, usage: await usedSoFar(runsFolder(), session) };
  if (session !== null && !lacksConversation(plan.last.state!)) forgetFailedResume(session);
  const whyFresh = session === null ? plan.whyFresh : undefined;
  if (!seat.interactive) {
    const { id, dir } = await startDetached({
      ...seatRunSpec(seat),
      ...continues ? { continues, task: CARRY_ON } : { whyFresh },
    });
    saveSeatWorker(seat.name, dir);
    return id;
  }
  const { startInteractive } = await import("../../recorder/interactive/start-seat.ts");
  const command = interactiveCommand(continues ? { ...seat, task: null } : seat);
  const header = { resume: continues?.session, why_fresh: whyFresh };
  return (await startInteractive({ ...seat, command, resume: session, header })).id;
}
