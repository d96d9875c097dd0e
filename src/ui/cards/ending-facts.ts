// What every ending says, whichever card a look draws it on.

import { type Assurance, judgeAssurance } from "../../model/state/assurance.ts";
import { doubtPhrase } from "./assurance-style.ts";
import { compactionsPhrase } from "./run-phrases.ts";
import { type OutcomeKind, type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { formatCost, formatDuration, tokenPhrase } from "../../base/text/units.ts";
import { endingEgg } from "../theme/easter-eggs.ts";
import { type Look, unpainted } from "../theme/look.ts";
import { cleanLine, type Field, type Phrase, spaced } from "./layout.ts";
import { endingStyle, type OutcomeStyle } from "./outcome-style.ts";
import { failureLine } from "../../model/state/outcome.ts";

const CAPTURE_FAILED = "failed: the record does not hold all of the worker's output";

export interface EndingFacts {
  kind: OutcomeKind | "crashed" | null;
  assurance: Assurance | null;
  style: OutcomeStyle;
  /** The exit status and the time taken. */
  exit: Phrase[];
  /** Denials, tokens and cost. */
  spent: Phrase[];
  fields: Field[];
  egg: string | null;
  record: Field;
}

export function endingFacts(state: RunState, look: Look, crash?: string): EndingFacts {
  const { paint, words } = look;
  // Until a run has ended, its outcome only holds the agent's latest verdict.
  const kind = crash ? "crashed" : state.status === "ended" ? state.outcome?.kind ?? null : null;
  const exit = state.outcome?.exit ?? null;
  const remark = remarkOn(state, kind);
  const denied = state.counts.denials;
  const { counts: { tokens }, worktree } = state;
  const dollars = state.usage?.cost_usd;
  const loss = state.outcome?.lost;
  const capture = state.outcome?.capture !== "failed" ? loss : loss ? `failed: ${loss}` : CAPTURE_FAILED;
  const assurance = judgeAssurance(state);
  const doubts = doubtPhrase(state, assurance);
  const passed = assurance === "checked" ? `passed: ${state.verification?.command}` : null;
  return {
    kind,
    assurance,
    style: endingStyle(kind, assurance, look),
    exit: [
      {
        text: spaced(exit === null ? "" : cleanLine(`exit ${exit}`), remark && `(${remark})`),
        paint: remark ? paint.warn : unpainted,
      },
      { text: formatDuration(state.elapsed_s), paint: unpainted },
    ],
    spent: [
      { text: denied > 0 ? `${denied} denied` : "", paint: paint.warn },
      { text: compactionsPhrase(state), paint: unpainted },
      { text: tokens === null ? "" : tokenPhrase(tokens), paint: unpainted },
      { text: state.usage_lacks ? cleanLine(`not counting ${state.usage_lacks}`) : "", paint: paint.warn },
      { text: dollars === undefined ? "" : formatCost(dollars), paint: unpainted },
    ],
    fields: [
      { label: "why", value: crash, overflow: "wrap", paint: paint.err },
      { label: words.header.task, value: state.task, overflow: "shorten" },
      { label: "check", value: passed, overflow: "wrap" },
      { label: "doubt", value: doubts, overflow: "wrap", paint: paint.warn },
      { label: "summary", value: assurance === "doubted" ? null : state.outcome?.summary, overflow: "wrap" },
      { label: "error", value: pickError(state, kind), overflow: "wrap", paint: paint.err },
      { label: "branch", value: worktree?.branch, overflow: "wrap" },
      { label: "changes", value: worktree?.changes, overflow: "wrap" },
      { label: "folder", value: worktree?.path, overflow: "whole path" },
      { label: "capture", value: capture, overflow: "wrap", paint: paint.warn },
    ],
    egg: assurance === "doubted" ? null : endingEgg(state, look, "pane"),
    record: { label: "record", value: state.record?.dir, overflow: "whole path" },
  };
}

function pickError(state: RunState, kind: EndingFacts["kind"]): string | null {
  if (kind !== "failed" && kind !== "error") return kind === "success" ? null : state.last_error;
  return state.outcome?.rejected ?? failureLine(state) ?? (state.last_error && `earlier: ${state.last_error}`);
}

/** Explains an exit status that would mislead if it stood alone. */
function remarkOn({ result, outcome, format }: RunState, kind: OutcomeKind | "crashed" | null): string {
  if (kind === "error") return "the harness reported an error";
  if (kind === "failed" && result?.kind === "success") return "the agent reported success";
  if (kind === "success" && outcome?.exit) return "stopped after its result";
  if (kind === "exited" && format !== null && format !== TEXT_FORMAT) return "the agent gave no verdict";
  return "";
}
