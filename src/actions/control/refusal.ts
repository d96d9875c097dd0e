import { quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo } from "../../base/os/files.ts";

export type RefusalCode =
  // What the run's row shows; see `availableActions`.
  | "no-record"
  | "no-worktree"
  | "offline"
  | "over"
  | "still-open"
  | "interactive"
  | "nothing-asked"
  | "no-conversation"
  | "no-session"
  | "not-a-seat"
  | "not-ready"
  | "no-worktree"
  | "merged"
  | "discarded"
  // What only trying shows.
  | "inside-run"
  | "not-owner"
  | "already-answered"
  | "withdrawn"
  | "no-such-request"
  | "newer-request"
  | "wrong-answer"
  | "not-taken-yet"
  | "not-delivered"
  | "no-answer"
  | "folder-gone"
  | "out-of-reach"
  | "still-running"
  | "git-failed"
  | "no-identity"
  | "no-branch"
  | "other-base"
  | "nested-work"
  | "checkout-busy"
  | "check-failed"
  | "not-verified"
  | "stale-pass"
  | "may-have-acted"
  | "refused-remotely";

/** An action that was not carried out. Programs go by `code`, and people read the message. */
export class Refusal extends UserError {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string, exitCode: number = 1) {
    super(message, exitCode);
    this.code = code;
  }
}

export function requireOwner(dir: string): void {
  if (fileInfo(`${dir}/.`)?.uid === Deno.uid()) return;
  throw new Refusal(
    "not-owner",
    `${quoted(dir)} belongs to another user, and only a record's owner can steer its run.`,
  );
}
