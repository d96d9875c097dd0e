import { system } from "../base/system/current.ts";
import { sanitise, sanitiseLine } from "../base/text/sanitise.ts";
import { findAgentByFormat } from "../agents/registry.ts";
import type { Header } from "../model/state/header.ts";
import type { Activity } from "../model/activity/activity.ts";
import { remark } from "../model/activity/facts.ts";

export interface Failure {
  /** What the recorder itself knows: the program is missing, or a limit was reached. */
  ownCause: string | null;
  /** Whether the agent's own verdict says that it failed. */
  admitted: boolean;
  stderrTail: string;
  /** The last error that the agent reported. */
  lastError: string;
}

/** Gives the lines that explain a failure, the best last: that one is what the ending and the board show. */
export function explainFailure({ ownCause, admitted, stderrTail, lastError }: Failure, header: Header): Activity[] {
  if (ownCause !== null) return [remark("error", ownCause)];
  // An agent that fails before it has anything to say, or after it reported success, leaves its reason on stderr.
  const cause = admitted ? null : summariseStderr(stderrTail);
  const agent = findAgentByFormat(header.format);
  const lacksKeychain = system.hidesLoginsFromSsh && Deno.env.has("SSH_CONNECTION");
  const remedy = lacksKeychain && agent?.adviseWithoutKeychain?.(`${lastError}\n${stderrTail}`);
  if (remedy) return [remark("error", remedy)];
  const advice = agent?.advise?.(stderrTail) ?? null;
  return [...cause ? [remark("error", cause)] : [], ...advice ? [remark(admitted ? "warn" : "error", advice)] : []];
}

const MOST_LINES = 3;
const MOST_LENGTH = 236;

/** The end of a failed worker's stderr as one line. Stack frames are left out: the message is above them. */
export function summariseStderr(stderr: string): string | null {
  const lines = sanitise(stderr).split("\n").map((line) => sanitiseLine(line).trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^at .*(:\d+\)?|\))( \{)?$/.test(line));
  let words = lines.pop();
  if (words === undefined) return null;
  for (const line of lines.slice(1 - MOST_LINES).reverse()) {
    if (line.length + words.length >= MOST_LENGTH) break;
    words = `${line} ${words}`;
  }
  return words;
}
