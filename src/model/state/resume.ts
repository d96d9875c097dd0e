// Whether a seat has its conversation back.
import { isInteractive, type RunState } from "./run-state.ts";

export type Conversation = "fresh" | NonNullable<RunState["resume"]>["status"];

/** Whether a resume has failed, and no person has since settled for the new conversation by taking a turn in it. */
export function lacksConversation(state: RunState): boolean {
  return state.resume?.status === "failed" &&
    !(isInteractive(state) && state.session !== null && state.result !== null);
}

/** The session to take up after this run. One that was asked for and not got is still the one. */
export function sessionToResume(state: RunState): string | null {
  return state.resume?.status === "pending" || lacksConversation(state) ? state.resume!.session : state.session;
}

/** Says whether a seat's run was resumed or is fresh. Null for a run that the fleet did not start. */
export function describeConversation({ resume, why_fresh, session }: RunState): string | null {
  if (!resume) return why_fresh && `fresh: ${why_fresh}`;
  if (resume.status === "resumed") return `resumed session ${resume.session}`;
  if (resume.status === "pending") return `resuming session ${resume.session}, not yet confirmed`;
  return `could not resume session ${resume.session}${session === null ? "" : ": the agent opened another"}`;
}
