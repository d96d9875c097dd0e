// What can be done to a run, judged from its row alone. To add an action, add its rule to RULES.
import { findAgent } from "../agents/registry.ts";
import { isInteractive } from "../model/state/run-state.ts";
import type { RunEntry } from "../monitor/entry.ts";
import { attachCommand, isTerminalOnly, runArguments } from "../monitor/requests.ts";
import { Refusal, type RefusalCode } from "./control/refusal.ts";
import { isQueued, wasNeverStarted } from "../model/queue.ts";

export type Availability = { ok: true } | { ok: false; code: RefusalCode; message: string };
export type Action = keyof typeof RULES;

const YES: Availability = { ok: true };
const no = (code: RefusalCode, message: string): Availability => ({ ok: false, code, message });

const RULES = {
  answer(run: RunEntry): Availability {
    if (!isInReach(run)) return outOfReach(run);
    if (!run.open) return no("over", `the run is ${run.health}, so there is nothing to answer. ${run.reason}`);
    const requests = run.state?.requests ?? [];
    const isOutOfReach = requests.length > 0
      ? requests.every(({ terminal_only }) => terminal_only)
      : run.health === "blocked";
    if (isInteractive(run.state) && (isOutOfReach || !can(run, "answer"))) return inTerminal(run, "this is answered");
    return requests.length > 0 ? YES : no("nothing-asked", whyNothingAsked(run));
  },
  stop(run: RunEntry): Availability {
    if (!isInReach(run)) return outOfReach(run);
    // A crashed run may have left processes behind.
    return run.open || run.health === "crashed" ? YES : no("over", `the run is ${run.health}.`);
  },
  send(run: RunEntry): Availability {
    const { state, open, health } = run;
    if (!isInReach(run) || !state) return outOfReach(run);
    if (isInteractive(state)) return canPrompt(run);
    if (open) {
      return no(
        "still-open",
        `the run is still open (${health}). \`agent-stream wait ${runArguments(run)}\` for it, or \`stop\` it first.`,
      );
    }
    if (wasNeverStarted(state)) return no("no-session", "the task was never started. Add it to the queue again.");
    const agent = findAgent(state.agent);
    if (!agent?.launch && !agent?.exampleCommand) return no("no-conversation", whyNoConversation(state.agent));
    if (state.session !== null) return YES;
    return no("no-session", "the agent never named its session, so it cannot be continued. Start a new run.");
  },
  merge(run: RunEntry): Availability {
    const verdict = hasFinishedWork(run);
    return verdict.ok && run.state!.disposition?.status === "merged" ? no("merged", "it is merged already.") : verdict;
  },
  discard: hasFinishedWork,
  read(run: RunEntry): Availability {
    const { open, health } = run;
    // An idle agent has finished its turn, though its run stays open.
    if (!open || health === "idle") return YES;
    return no(
      "still-open",
      `there is no answer yet: the run is ${health}. \`agent-stream wait ${runArguments(run)}\` waits for it.`,
    );
  },
  attach: hasWindow,
  peek: hasWindow,
};

/** For each action, whether the run will accept it, and if not, why. */
export function availableActions(run: RunEntry): Record<Action, Availability> {
  const verdicts = Object.entries(RULES).map(([action, rule]) => [action, rule(run)]);
  return Object.fromEntries(verdicts) as Record<Action, Availability>;
}

export function isAvailable(run: RunEntry, action: Action): boolean {
  return RULES[action](run).ok;
}

/** Throws the run's refusal of an action, unless it is the one that the caller goes on to look into. */
export function requireAvailable(run: RunEntry, action: Action, except?: RefusalCode): void {
  const verdict = RULES[action](run);
  if (!verdict.ok && verdict.code !== except) throw new Refusal(verdict.code, verdict.message);
}

export function whyNothingAsked({ health, state, reason }: RunEntry): string {
  if (isQueued(state)) return `the run is in the queue and has asked for nothing. ${reason}`;
  return health === "blocked"
    ? "the run is not waiting for agent-stream, so answer it in its own terminal. Only --permission ask passes requests on."
    : `the run is ${health} and has asked for nothing.`;
}

export function whyNoWork({ open }: RunEntry): string {
  return `the task ${open ? "is still in the queue" : "was never started"}, so it has done no work.`;
}

export function whyNoConversation(agent: string | null): string {
  return `a run of ${agent ?? "a plain command"} has no conversation to continue. Start a new run.`;
}

function hasWindow(run: RunEntry): Availability {
  if (!isInReach(run)) return outOfReach(run);
  if (run.open && attachCommand(run)) return YES;
  const why = !run.open ? `is ${run.health}` : isInteractive(run.state) ? "was started outside tmux" : "is headless";
  return no(
    "not-a-seat",
    `the run ${why}, so it has no window. \`agent-stream follow ${runArguments(run)}\` shows it.`,
  );
}

/** Whether `answer` would accept this one of a run's requests. */
export function isAnswerable(run: RunEntry, request: { id: string }): boolean {
  return isAvailable(run, "answer") && !isTerminalOnly(run, request);
}

function hasFinishedWork(run: RunEntry): Availability {
  const { state, open, health } = run;
  if (!isInReach(run) || !state) return outOfReach(run);
  if (wasNeverStarted(state)) return no("no-worktree", whyNoWork(run));
  if (!state.worktree) return no("no-worktree", "the run has no worktree. Only `run --worktree` keeps its work apart.");
  if (open) {
    return no(
      "still-open",
      `the run is still open (${health}). \`agent-stream wait ${runArguments(run)}\` for it, or \`stop\` it first.`,
    );
  }
  const { status, ref } = state.disposition ?? {};
  return status === "discarded" ? no("discarded", `it was discarded. Its work is kept as ${ref}.`) : YES;
}

/** A working agent takes a prompt too, once its turn is over. */
function canPrompt(run: RunEntry): Availability {
  const { open, health, reason } = run;
  if (!open) return no("over", `the run is ${health}, so nothing was sent. ${reason}`);
  if (health !== "idle" && health !== "failed" && health !== "working") {
    return no("not-ready", `the run is ${health}, so nothing was typed: it could answer a dialog. ${reason}`);
  }
  return can(run, "send") ? YES : inTerminal(run, "this agent takes its prompts");
}

/** Whether an interactive agent has a way to take an action from outside. */
function can({ snapshot }: RunEntry, action: "answer" | "send"): boolean {
  return snapshot?.heartbeat?.beat.stand_in?.can?.includes(action) ?? false;
}

function inTerminal(run: RunEntry, what: string): Availability {
  const attach = attachCommand(run);
  return no("interactive", `${what} only in its own terminal${attach ? `: \`${attach}\`` : ""}.`);
}

function isInReach({ snapshot, health }: RunEntry): boolean {
  return snapshot !== null && health !== "offline";
}

function outOfReach({ kind, health, reason }: RunEntry): Availability {
  return no(health === "offline" && (kind === "run" || kind === "no signal") ? "offline" : "no-record", reason);
}
