import { doubtPhrase } from "../cards/assurance-style.ts";
import { entryAssurance, type RunEntry } from "../../monitor/entry.ts";
import { cleanLine, separated, spaced } from "../cards/layout.ts";
import { activeItem } from "../cards/run-phrases.ts";
import { describeDisposition } from "../../model/state/disposition.ts";
import { failureCause } from "../../model/state/outcome.ts";
import { type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { formatDuration } from "../../base/text/units.ts";
import type { Look } from "../theme/look.ts";
import { isQueued } from "../../model/queue.ts";

const QUIET_MS = 2 * 60_000;
/** Output often ends in a code fence, a bracket or a rule, which says nothing. */
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** What a run is doing, or how it ended: plain, clean and unclipped. */
export function nowText(entry: RunEntry, now: number, look: Look): string {
  const { state, health, reason } = entry;
  const silence = entry.kind === "no signal" ? /^No signal, (.+?): (.*)/.exec(reason) : null;
  if (silence) return separated(look, silence[1]!, brief(silence[2]!));
  // The last thing such a run reported is no longer what it is doing.
  if (!state || ["crashed", "offline", "unknown", "unconfirmed"].includes(health)) return brief(reason);
  if (state.disposition) return describeDisposition(state.disposition);
  if (isQueued(state) || health === "limited" || (health === "failed" && state.limit)) return brief(reason);
  if (state.status === "ended") {
    const summary = cleanLine(state.outcome?.summary);
    if (health === "failed" && state.outcome?.rejected) return brief(reason);
    // A summary may be from a turn that went well, so it never stands alone for a failure.
    if (health === "failed") return separated(look, summary, failure(state, look) || brief(reason));
    return doubtPhrase(state, entryAssurance(entry)) || summary || lastSaid(state) || brief(reason);
  }
  if (health === "idle") return lastSaid(state) || brief(reason);
  if (health === "stalled") return separated(look, brief(reason), doing(state, look));
  const quiet = now - (entry.changed ?? now);
  const isQuiet = quiet >= QUIET_MS && health !== "blocked";
  return separated(
    look,
    isQuiet ? spaced(look.words.quiet, formatDuration(quiet / 1000)) : "",
    doing(state, look) || (state.status === "starting" ? "starting" : brief(reason)),
  );
}

/** A plain program says why it failed in its last line. */
function failure(state: RunState, look: Look): string {
  const cause = cleanLine(failureCause(state));
  if (cause !== "" || state.format !== TEXT_FORMAT || lastSaid(state) === "") return cause;
  return separated(look, lastSaid(state), `exit ${state.outcome?.exit ?? "?"}`);
}

function lastSaid({ last_text: text }: RunState): string {
  return HAS_WORDS.test(text ?? "") ? cleanLine(text) : "";
}

function brief(reason: string): string {
  return reason.replace(/^The record cannot be read: /, "unreadable: ").replace(/(?<!\.)\.$/, "");
}

function doing(state: RunState, { words, marks }: Look): string {
  const { waiting, step, stage, activity } = state;
  if (waiting) return spaced(words.wait, `(${cleanLine(waiting.kind)})`, cleanLine(waiting.text));
  if (cleanLine(step)) return spaced(marks.step, cleanLine(step));
  if (stage) return spaced(words.stage, cleanLine(`${stage.i}/${stage.n} ${stage.name}`));
  if (activity.kind === "tool") return spaced("running", cleanLine(activity.text));
  const item = activeItem(state);
  if (item) return item;
  if (activity.kind === "think") return "thinking";
  if (activity.kind === "text" && !HAS_WORDS.test(activity.text ?? "")) return "";
  return activity.kind === "done" ? spaced("finished", cleanLine(activity.text)) : cleanLine(activity.text);
}
