// What a reviewer wants to know of one run. Texts are left long, so that a secret is redacted before it is cut.
import { sanitise, sanitiseLine } from "../../base/text/sanitise.ts";
import type { RunDetails } from "../../model/report.ts";
import { detailLines } from "../../model/state/requests.ts";
import { liveElapsed, TEXT_FORMAT } from "../../model/state/run-state.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import type { ReadableFile } from "../../monitor/machine.ts";
import { openRequests } from "../../monitor/requests.ts";
import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { finalAnswer } from "../control/final-answer.ts";
import { listSpending } from "../upkeep/usage-totals.ts";
import { diffRun } from "../work/diff.ts";

const TAIL_BYTES = 16 * 1024;

/** Whatever cannot be read is left out, since a run that failed needs its summary most. */
export async function readDetails(run: RunMonitor, entry: RunEntry, now: number): Promise<RunDetails | null> {
  if (!entry.state || entry.health === "offline") return null;
  const state = await run.state().catch(() => null) ?? entry.state;
  const { verification: check, worktree } = state;
  const hasGoneWrong = ["failed", "crashed", "stalled", "unconfirmed"].includes(entry.health);
  const [answer, diff, requests, output, stderr] = await Promise.all([
    finalAnswer(run).catch(() => null),
    worktree && diffRun(entry, { withPatch: false }).catch(() => null),
    openRequests(entry),
    check?.status === "failed" ? tail(entry, "verify") : null,
    hasGoneWrong ? tail(entry, state.format === TEXT_FORMAT ? "log" : "stderr") : null,
  ]);
  const clean = (text: string | null | undefined): string | null => sanitise(text ?? "").trim() || null;
  return {
    task: clean(state.task),
    model: clean(state.model ?? state.model_requested),
    branch: clean(worktree?.branch ?? state.project.branch),
    elapsed_s: entry.open ? liveElapsed(state, now - entry.clockOffset) : state.elapsed_s,
    tokens: listSpending([entry])[0]?.tokens ?? null,
    check: check &&
      { status: check.status, command: sanitiseLine(check.command), exit: check.exit, output: output ?? "" },
    diff: diff?.files.map(({ path, added, removed }) => ({ path: sanitiseLine(path), added, removed })) ?? null,
    plan: state.todos.map(({ text, status }) => ({ text: sanitiseLine(text), status })),
    requests: requests.map((request) => detailLines(request).join("\n")),
    answer: clean(answer),
    last_said: answer === null && state.format !== TEXT_FORMAT ? clean(state.last_text) : null,
    stderr,
  };
}

async function tail({ machine, snapshot }: RunEntry, file: ReadableFile): Promise<string | null> {
  const part = await machine.read(snapshot!.dir, file, -TAIL_BYTES, TAIL_BYTES).catch(() => null);
  const text = sanitise(new TextDecoder().decode(part?.bytes).replace(/\r\n?/g, "\n"));
  return (part && part.size > TAIL_BYTES ? text.slice(text.indexOf("\n") + 1) : text).trimEnd() || null;
}
