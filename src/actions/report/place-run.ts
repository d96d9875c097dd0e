// Where a run belongs in a report, why, and what to do about it.
import { truncateLine } from "../../base/text/sanitise.ts";
import { NO_CHANGES } from "../../model/activity/facts.ts";
import { isAlarm } from "../../model/health/health.ts";
import { isQueued } from "../../model/queue.ts";
import type { ReportRun } from "../../model/report.ts";
import { describeDoubts } from "../../model/state/assurance.ts";
import { describeDisposition } from "../../model/state/disposition.ts";
import { failureCause } from "../../model/state/outcome.ts";
import { detailLines, type LoggedRequest } from "../../model/state/requests.ts";
import { TEXT_FORMAT } from "../../model/state/run-state.ts";
import { entryAssurance, isMachineRow, type RunEntry } from "../../monitor/entry.ts";
import { runArguments, shortRunWord } from "../../monitor/requests.ts";
import { type Action, isAnswerable, isAvailable } from "../available-actions.ts";

/** Only a request that is shown whole comes with the command that allows it. */
const MAX_WHOLE_REQUEST = 120;

export type Placement = Pick<ReportRun, "section" | "cause" | "next">;

/** Whether a run has succeeded, and left work that nobody has yet tried to merge. */
export function awaitsMerge(entry: RunEntry): boolean {
  const { health, state } = entry;
  return health === "done" && Boolean(state?.worktree) && state!.worktree!.changes !== NO_CHANGES &&
    state!.disposition === null && isAvailable(entry, "merge");
}

/** `requests` are its open ones. A run that `isContinued` has a later turn, which speaks for it. */
export function placeRun(entry: RunEntry, requests: readonly LoggedRequest[], isContinued: boolean): Placement {
  const { state, health, open, snapshot } = entry;
  if (!snapshot) return placeRow(entry);
  const command = (verb: string, words = ""): string =>
    `agent-stream ${verb} ${shortRunWord(entry)}${words}${boardFlag(entry)}`;
  const offer = (action: Action, words = ""): string[] => isAvailable(entry, action) ? [command(action, words)] : [];
  const diff = state?.worktree && state.disposition?.status !== "merged" && isAvailable(entry, "discard")
    ? [command("diff")]
    : [];
  const place = (section: Placement["section"], cause: string, ...next: string[]): Placement => (
    { section, cause: truncateLine(cause, 600).replace(/(?<!\.)\.$/, ""), next }
  );

  if (snapshot.deleted) return place("needs_you", entry.reason, ...commandsIn(entry.reason));
  if (health === "offline") return place("needs_you", "Its machine has stopped answering", command("explain"));
  if (health === "blocked" && !isQueued(state)) {
    const [request] = requests;
    const whole = request ? detailLines(request).map((line) => line.trim()).join(" · ") : "";
    const more = requests.length > 1 ? ` (and ${requests.length - 1} more)` : "";
    if (request && isAnswerable(entry, request) && whole.length <= MAX_WHOLE_REQUEST) {
      const answer = request.kind === "input" ? '"YOUR ANSWER"' : "allow";
      return place(
        "needs_you",
        whole + more,
        command("answer", ` --request ${request.id} ${answer}`),
        command("explain"),
      );
    }
    const atKeyboard = isAvailable(entry, "answer") ? [] : offer("attach");
    return place(
      "needs_you",
      entry.reason.replace(/^Waiting for [a-z ]+: /, "") + more,
      ...atKeyboard,
      command("explain"),
    );
  }
  if (health === "unknown" || (open && isAlarm(health))) return place("needs_you", entry.reason, command("explain"));
  if (open || isContinued) return place("other", entry.reason, command("follow"));
  if (state?.disposition?.status === "not-merged") {
    const fix = offer("send", ' "YOUR PROMPT"');
    return place("needs_you", describeDisposition(state.disposition).replace(/^Not merged: /, ""), ...diff, ...fix);
  }
  if (state?.disposition) return place("other", describeDisposition(state.disposition), command("follow"));
  if (isAlarm(health)) {
    const [explain, carryOn] = [command("explain"), offer("send", ' "carry on"')];
    return place("failed", whyFailed(entry), ...state?.limit ? [...carryOn, explain] : [explain, ...carryOn], ...diff);
  }
  const assurance = entryAssurance(entry);
  if (awaitsMerge(entry)) {
    if (assurance === "doubted") return place("ready_to_merge", describeDoubts(state!), ...diff, command("merge"));
    const cause = assurance === "claimed" ? "No check was run" : entry.reason.replace(/^Its check is stale: /, "");
    return place("ready_to_merge", cause, command("merge"), ...diff);
  }
  if (assurance === "doubted") return place("failed", describeDoubts(state!), command("explain"));
  return place("other", entry.reason, command("follow"), ...diff);
}

/** A machine, a seat, one of Herdr's agents, or a runs folder that cannot be opened. */
function placeRow(entry: RunEntry): Placement {
  const { kind, health, reason, needsPerson } = entry;
  const next = isMachineRow(entry)
    ? [`agent-stream doctor${boardFlag(entry)}`]
    : kind !== "herdr"
    ? commandsIn(reason)
    : [];
  const { boardFile, name } = entry.machine;
  const list = `agent-stream list${name === null ? "" : ` --board${boardFile ? ` ${runArguments(boardFile)}` : ""}`}`;
  const section = needsPerson || health === "unknown" ? "needs_you" : "other";
  return {
    section,
    cause: reason.replace(/\.( `[^`]+` shows the owner\.)?$/, ""),
    next: next.length > 0 ? next : [list],
  };
}

/** Only for a sentence of our own. */
function commandsIn(reason: string): string[] {
  return [...reason.matchAll(/`((?:agent-stream|ls) [^`]+)`/g)].map(([, command]) => command!).slice(-1);
}

export function boardFlag({ machine: { boardFile } }: Pick<RunEntry, "machine">): string {
  return boardFile === undefined ? "" : ` --board ${runArguments(boardFile)}`;
}

function whyFailed({ state, health, reason }: RunEntry): string {
  if (health !== "failed" || !state || state.limit || state.outcome?.rejected) return reason;
  const isPlain = state.format === TEXT_FORMAT && !failureCause(state);
  // A plain program says why it failed in its last line.
  if (isPlain && state.last_text?.trim()) return `${state.last_text.trim()} (exit ${state.outcome?.exit ?? "unknown"})`;
  return reason.replace(/^(The agent reported an error|It failed with exit status \w+): /, "");
}
