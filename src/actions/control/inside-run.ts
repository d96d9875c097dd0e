import { DETACHED, TREE_VARIABLE } from "../../base/processes/tree-variable.ts";
import { findEnclosingAgent } from "../../recorder/interactive/enclosing-agent.ts";
import { Refusal } from "./refusal.ts";

/** Whether this process descends from a worker or an interactive agent. It is meant only to stop accidents. */
export function isInsideRun(): boolean {
  // A detached recorder's notifier inherits its mark, and speaks for the person.
  const tree = Deno.env.get(TREE_VARIABLE);
  return Boolean(Deno.env.get("AGENT_STREAM_PARENT") || (tree && tree !== DETACHED) || findEnclosingAgent());
}

export function refuseInsideRun(): void {
  if (!isInsideRun()) return;
  throw new Refusal(
    "inside-run",
    "answer does not work from inside a run: approvals stay with the person. Pass the request on to them.",
  );
}
