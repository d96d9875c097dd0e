import { claimPane } from "../herdr/pane.ts";
import { PaneReporter } from "../herdr/pane-reporter.ts";
import { Notifier } from "../notify/notifier.ts";
import { type HealthListener, notifying } from "../notify/health-changes.ts";
import { describeCap } from "./caps.ts";
import { planRun } from "./plan-run.ts";
import { Recorder } from "./recorder.ts";
import type { RunSpec } from "../../model/run-spec.ts";
import { claimQueuedRecord } from "../../store/queue/queued-record.ts";
import { UserError } from "../../base/os/errors.ts";

/** What a recorder exits with when its queued task was not there to take. */
export const EXIT_TAKEN = 75;

export interface Standalone {
  recorder: Recorder;
  /** For the user to be told, once. */
  warning: string | null;
}

/** A recorder that has this process to itself: signals reach it, and people are told how its run is doing. */
export function standaloneRecorder(
  options: RunSpec,
  onStop: () => void = () => {},
  moreListeners: HealthListener[] = [],
): Standalone {
  const claim = options.queue && claimQueuedRecord(options.dir!);
  if (claim === null) throw new UserError("the task has been started or stopped already.", EXIT_TAKEN);
  const plan = { ...planRun(options, Date.now()), claim };
  const notifier = new Notifier(options.notify);
  const listeners: HealthListener[] = [...notifier.isOn ? [notifying(notifier)] : [], ...moreListeners];
  const pane = claimPane();
  const reporter = pane && new PaneReporter(pane);
  if (reporter) listeners.push(reporter);
  // Listening comes first, so that no signal can fall between making the record and being able to end it.
  let recorder: Recorder | null = null;
  for (const signal of ["SIGINT", "SIGTERM", "SIGQUIT"] as const) {
    Deno.addSignalListener(signal, () => {
      onStop();
      recorder?.cancel();
    });
  }
  Deno.addSignalListener("SIGHUP", () => {});
  // `answer` and `stop` knock with SIGCONT: it harms no process, and it wakes a suspended one.
  Deno.addSignalListener("SIGCONT", () => recorder?.checkInbox());
  recorder = new Recorder(plan, listeners);
  // Left alone, either would end this process, and the worker with its next write.
  for (const name of ["error", "unhandledrejection"] as const) {
    addEventListener(name, (event) => {
      event.preventDefault();
      // An exception in this listener would be fatal; one in a later task just comes back here.
      setTimeout(() => recorder?.noteFault("reason" in event ? event.reason : event.error));
    });
  }
  // A silent worker is not judged until its first heartbeat.
  reporter?.changed("working", "The agent is starting.", recorder.record.state);
  return { recorder, warning: [...plan.caps.map(describeCap), notifier.problem ?? ""].join(" ").trim() || null };
}
