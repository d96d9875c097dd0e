import { inertJson } from "../../base/text/sanitise.ts";
import { type Health, isAlarm } from "../../model/health/health.ts";
import { eventName } from "../../model/health/event-name.ts";
import type { Heartbeat } from "../../model/health/heartbeat.ts";
import { judgeHealth } from "../../model/health/judge.ts";
import { isInRunsFolder } from "../../store/record/layout.ts";
import type { RunState } from "../../model/state/run-state.ts";
import type { Notifier } from "./notifier.ts";
import { summariseAssurance, summaryJson } from "../../model/run-summary.ts";
import { lacksConversation } from "../../model/state/resume.ts";
import { claimFailedResume } from "../../store/announced.ts";

/** Hears of each change of a run's health. */
export interface HealthListener {
  changed(health: Health, reason: string, state: RunState): void;
  /** Gives work that is under way a moment to finish. */
  settle(): Promise<void>;
}

/** Judges a run from inside its recorder, just as a reader would, and tells listeners of each change once. */
export class HealthChanges {
  readonly #listeners: readonly HealthListener[];
  #last = "";

  constructor(listeners: readonly HealthListener[]) {
    this.#listeners = listeners;
  }

  /** `stateIsNewer` says that the state has changed since the beat. */
  observe(state: RunState, beat: Heartbeat | null, stateIsNewer: boolean): void {
    if (this.#listeners.length === 0) return;
    const now = Date.now();
    const heartbeat = beat && { beat, modified: now - Number(stateIsNewer), recorder: "alive" as const };
    const { health, reason } = judgeHealth({ file: { state }, modified: now, heartbeat }, now, false);
    // One request after another is a change, even with no work between them.
    const spell = `${health} ${health === "blocked" ? state.requests[0]?.id ?? state.waiting?.text : ""}`;
    if (spell === this.#last) return;
    this.#last = spell;
    for (const listener of this.#listeners) listener.changed(health, reason, state);
  }

  async settle(): Promise<void> {
    await Promise.all(this.#listeners.map((listener) => listener.settle()));
  }
}

/** Notifies when a run blocks, stalls or ends, or of whatever else the user has asked for. */
export function notifying(notifier: Notifier): HealthListener {
  return {
    changed(health, reason, state): void {
      if (!notifier.wants(health, state.status === "ended")) return;
      // The fleet goes on trying, and each try would say the same.
      if (health === "failed" && lacksConversation(state) && !claimFailedResume(state.resume!.session)) return;
      const { id, name, record } = state;
      const summary = { id, name, machine: null, health, reason, needs_person: isAlarm(health) };
      notifier.notify({
        run: (record && !isInRunsFolder(record.dir) ? record.dir : id) ?? "",
        title: runTitle(state),
        health,
        reason,
        event: eventName(state, health),
        record: record && { dir: record.dir, machine: null, board: null },
        request: health === "blocked" ? state.requests[0]?.id : null,
        json: summaryJson({ ...summary, ...summariseAssurance(state) }, inertJson(state)),
      });
    },
    settle: () => notifier.settle(),
  };
}

export function runTitle({ name, project, agent, id }: RunState): string {
  return name ?? ([project.name, agent].filter(Boolean).join(" ") || (id ?? "a run"));
}
