import { truncateLine } from "../../base/text/sanitise.ts";
import type { Disposition } from "./run-state.ts";

/** What became of a run's work, as a clean sentence without its full stop. */
export function describeDisposition({ status, into, ref, reason }: Disposition): string {
  const text = {
    merged: `Merged into ${into}`,
    "not-merged": `Not merged: ${reason?.replace(/\.$/, "")}`,
    discarded: `Discarded, and kept as ${ref}`,
  }[status];
  return truncateLine(text, 300);
}
