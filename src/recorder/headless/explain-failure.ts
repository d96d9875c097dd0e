import { findAgentByFormat } from "../../agents/registry.ts";
import type { Narrator } from "../../agents/narrator/narrator.ts";
import { recordPath } from "../../store/record/layout.ts";
import type { Header } from "../../model/state/header.ts";
import { describeError } from "../../base/os/errors.ts";
import { replaceFile } from "../../base/os/files.ts";
import { summariseStderr } from "../stderr-summary.ts";

export interface Failure {
  /** What the recorder itself knows: the program is missing, or a limit was reached. */
  ownCause: string | null;
  /** Whether the agent's own verdict says that it failed. */
  admitted: boolean;
  stderrTail: string;
}

/** Ends with the line that best explains a failure, since the last error is what the ending and the board show. */
export function explainFailure({ ownCause, admitted, stderrTail }: Failure, header: Header, out: Narrator): void {
  if (ownCause !== null) return out.error(ownCause);
  // An agent that fails before it has anything to say, or after it reported success, leaves its reason on stderr.
  const cause = admitted ? null : summariseStderr(stderrTail);
  const advice = findAgentByFormat(header.format)?.advise?.(stderrTail) ?? null;
  if (cause !== null) out.error(cause);
  if (advice !== null) out[admitted ? "warning" : "error"](advice);
}

/** Returns what was lost, if anything. */
export function saveAnswer(dir: string, answer: string | null): string[] {
  try {
    if (answer !== null) replaceFile(recordPath(dir, "answer"), answer);
    return [];
  } catch (error) {
    return [`the answer could not be saved (${describeError(error)})`];
  }
}
