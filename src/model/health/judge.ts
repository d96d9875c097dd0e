import { truncateLine } from "../../base/text/sanitise.ts";
import { waitsForPerson } from "../activity/encode.ts";
import { isInteractive, parseTime } from "../state/run-state.ts";
import type { ParsedState } from "../state/parse-state.ts";
import { formatDuration } from "../../base/text/units.ts";
import type { Health, Judgement } from "./health.ts";
import {
  DEFAULT_STALL_MS,
  type Heartbeat,
  HEARTBEAT_MS,
  isDead,
  OLDEST_BEAT_MS,
  type RecorderStatus,
} from "./heartbeat.ts";
import { describeDisposition } from "../state/disposition.ts";
import { judgeEnded } from "./judge-ended.ts";
import { judgeInteractive } from "./judge-interactive.ts";
import { judgeResume } from "./judge-resume.ts";
import { isQueued } from "../queue.ts";
import { judgeQueued } from "./judge-queued.ts";
import { judgeLimited } from "./judge-limited.ts";

/** All that a reader can see of one run. Times are milliseconds on the clock of the record's machine. */
export interface Evidence {
  file: ParsedState;
  /** When `state.json` was last written. */
  modified: number | null;
  /** Only looked for while the state is open. For a queued run it is that of the queue's server. */
  heartbeat: HeartbeatReading | null;
  /** There is a heartbeat file, but nothing can be learnt from it. */
  heartbeatUnreadable?: boolean;
  /** There is no `state.json`, as while a record is being set up. */
  stateMissing?: boolean;
  /** The record has been deleted, but the recorder of this named run lives. */
  deleted?: { name: string };
}

export interface HeartbeatReading {
  beat: Heartbeat;
  modified: number;
  recorder: RecorderStatus;
}

/** How old a heartbeat may be. A short stall time asks for a quicker judgement. An interactive agent owes no beats. */
export function isOverdue({ beat, modified }: HeartbeatReading, now: number): boolean {
  if (beat.stand_in) return false;
  return now - modified > Math.min(Math.max(beat.stall_after_s * 1000, 3 * HEARTBEAT_MS), OLDEST_BEAT_MS);
}

/**
 * The one place where evidence becomes health. Just after a machine wakes, every heartbeat on it is overdue, so one
 * counts as stopped only when `missedBeat` says that the reader has also watched it fail to come.
 */
export function judgeHealth(evidence: Evidence, now: number, missedBeat: boolean): Judgement {
  const { file, modified, heartbeat, deleted } = evidence;
  const { state } = file;
  const judgement = (health: Health, reason: string, since: number | null, open = true): Judgement => {
    [health, reason] = judgeResume(state, health, reason);
    if (state?.disposition) reason = `${describeDisposition(state.disposition)}. ${reason}`;
    return { health, reason: truncateLine(/[.?!]$/.test(reason) ? reason : `${reason}.`, 400), since, open };
  };
  if (deleted) {
    const remedy = `\`agent-stream stop ${deleted.name}\` ends it`;
    return judgement("unknown", `Its record is gone: it was deleted, and the run goes on. ${remedy}`, null);
  }
  if (evidence.stateMissing && heartbeat) {
    return isDead(heartbeat.recorder)
      ? judgement("crashed", "The recorder died, and left no state: it was still setting up", heartbeat.modified, false)
      : judgement("unknown", "Its recorder has saved no state yet", modified);
  }
  if (!state) return judgement("unknown", `The record cannot be read: ${file.problem}`, modified, false);
  if (state.status === "ended") {
    return judgement(...judgeEnded(state, now), parseTime(state.ended_at) ?? modified, false);
  }

  if (isQueued(state)) {
    const stopped = heartbeat !== null && isOverdue(heartbeat, now) &&
      (missedBeat || heartbeat.recorder === "suspended");
    return judgement(...judgeQueued(state, heartbeat, stopped));
  }
  if (evidence.heartbeatUnreadable) return judgement("unknown", "It has no heartbeat that can be read", modified);
  if (heartbeat?.recorder === "unreadable") {
    const cause = "the boot id or the process table cannot be read, as in a sandbox";
    return judgement("unknown", `Whether it lives cannot be told: ${cause}`, modified);
  }
  if (heartbeat?.recorder === "gone" && heartbeat.beat.obstacle && !heartbeat.beat.stand_in) {
    const problem = `The recorder could not write the record (${heartbeat.beat.obstacle})`;
    return judgement("crashed", `${problem}, and is gone without having saved an ending`, heartbeat.modified, false);
  }
  if (heartbeat?.recorder === "gone") {
    return judgement(
      "crashed",
      `The ${heartbeat.beat.stand_in ? "agent" : "recorder"} (process ${heartbeat.beat.pid}) died before the run ended`,
      heartbeat.modified,
      false,
    );
  }
  if (heartbeat?.recorder === "rebooted") {
    return judgement("crashed", "The machine restarted before the run ended", heartbeat.modified, false);
  }
  const interactive = heartbeat?.beat.stand_in && judgeInteractive(state, modified, heartbeat, now);
  if (interactive) return judgement(...interactive);
  const overdue = heartbeat !== null && isOverdue(heartbeat, now);
  if (overdue && (missedBeat || heartbeat.recorder === "suspended")) {
    const stopped = `its heartbeat stopped ${span(now - heartbeat.modified)} ago`;
    if (heartbeat.recorder === "elsewhere") {
      return judgement(
        "unknown",
        `It was recorded on another host (${heartbeat.beat.host}), and ${stopped}`,
        heartbeat.modified,
      );
    }
    const exists = heartbeat.recorder === "suspended" ? "is suspended" : "exists";
    const guess = heartbeat.recorder === "suspended" ? "" : ": it is stuck, or cannot write to its disk";
    return judgement("stalled", `The recorder ${exists}, and ${stopped}${guess}`, heartbeat.modified);
  }
  if (heartbeat?.beat.obstacle) {
    const problem = `The recorder is running but cannot write the record (${heartbeat.beat.obstacle})`;
    return judgement("stalled", `${problem}. The worker carries on; what is shown of it may be old`, modified);
  }

  const { waiting, activity } = state;
  if (waiting && waitsForPerson(waiting.kind)) {
    const wanted = waiting.kind === "permission" ? "permission" : "an answer";
    return judgement(
      "blocked",
      `Waiting for ${wanted}${waiting.text && `: ${waiting.text}`}`,
      parseTime(waiting.since) ?? modified,
    );
  }
  if (!heartbeat) {
    if (isInteractive(state)) {
      return judgement("unknown", "Its process cannot be checked: it has no heartbeat", modified);
    }
    const quiet = now - (modified ?? 0);
    if (quiet <= -DEFAULT_STALL_MS) {
      return judgement("unknown", "It has no heartbeat, and is dated in the future", null);
    }
    if (quiet >= DEFAULT_STALL_MS) {
      return judgement("unknown", `It has no heartbeat, and its state has not changed for ${span(quiet)}`, modified);
    }
  }
  const limited = heartbeat && judgeLimited(state, now);
  if (limited) return judgement(...limited);
  if (state.turn_end === "idle") {
    return judgement("idle", "The agent finished its turn", parseTime(activity.since));
  }
  const started = parseTime(state.started_at);
  if (!heartbeat) {
    return judgement("working", `It has no heartbeat, but its state changed ${span(now - modified!)} ago`, started);
  }

  const { inactive_s: inactive, stall_after_s: limit } = heartbeat.beat;
  // A state written since the last beat is output that the heartbeat does not know of yet.
  const silent = (modified ?? 0) > heartbeat.modified ? 0 : heartbeat.beat.silent_s;
  const quiet = Math.min(silent, inactive) * 1000;
  // A rate limit can ask for a longer sleep than the stall time.
  if (quiet >= limit * 1000 + (waiting?.delay_ms ?? 0)) {
    return judgement("stalled", `No output and no process activity for ${span(quiet)}`, heartbeat.modified - quiet);
  }
  if (quiet >= limit * 1000) return judgement("working", `The agent is waiting to retry: ${waiting?.text}`, started);
  if (state.status === "starting") return judgement("working", "The agent is starting", started);
  if (silent < 10 || silent <= inactive) {
    return judgement("working", `The agent last printed ${span(silent * 1000)} ago`, started);
  }
  return judgement(
    "working",
    `Silent for ${span(silent * 1000)}, but its processes were busy ${span(quiet)} ago`,
    started,
  );
}

function span(ms: number): string {
  return formatDuration(Math.max(0, Math.floor(ms / 1000)));
}
