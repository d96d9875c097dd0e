// The order of a run: its set-up, its agent, its check, and again from the agent after a usage limit or a failed check.

import { AgentAttempt, type AttemptResult } from "./agent-attempt.ts";
import type { RunPlan } from "./plan-run.ts";
import type { Supervisor } from "./supervisor.ts";
import { UserError } from "../../base/os/errors.ts";
import { type CommandResult, runUserCommand } from "./user-command.ts";
import { EXIT_NOT_FOUND } from "../../base/os/programs.ts";
import { settleOutcome } from "../../model/state/outcome.ts";
import { type RunState, TEXT_FORMAT } from "../../model/state/run-state.ts";
import { remark } from "../../model/activity/facts.ts";
import { hashWorkingTree } from "../../base/os/git.ts";
import { truncate } from "../../base/text/sanitise.ts";
import type { Launch } from "../../agents/agent.ts";
import { LimitWaiter } from "./limit-waiter.ts";

export interface StepsResult extends AttemptResult {
  /** Why the run has failed, whatever its agent said. */
  rejected: string | null;
}

const AFTER_LIMIT = "A usage limit interrupted you. Carry on from where you stopped, and do not repeat finished work.";
const NOT_STARTED = { exit: 0, lingered: false, skippedLines: false, outputCutOff: false, rejected: null };

/** Starts the first step before it returns. `onStartFailure` is called at once when the agent cannot be started. */
export async function runSteps(
  plan: RunPlan,
  supervisor: Supervisor,
  onStartFailure: (error: UserError) => void,
): Promise<StepsResult> {
  const { spec: { setup, verify, retries = 0 }, format } = plan.header;
  if (setup) {
    const { failure, exit } = await runUserCommand("setup", setup, supervisor);
    if (failure !== null) return { ...NOT_STARTED, exit, rejected: `Its set-up failed: ${failure}` };
  }
  let result: StepsResult = NOT_STARTED;
  const limits = new LimitWaiter(plan.header, supervisor);
  let asked = { prompt: plan.header.task ?? "", session: plan.header.spec.continues?.session ?? null };
  const startAgain = (why: string): Launch => {
    const attempt = String(supervisor.record.state.attempts + 1);
    supervisor.write([{ kind: "fact", facts: { attempt } }, remark("note", why)]);
    return plan.relaunch(asked.prompt, asked.session, supervisor.record.state.usage?.cost_usd);
  };
  for (let launch = plan.launch, tries = 1; supervisor.checkStop() === null;) {
    const workBefore = countWork(supervisor.record.state);
    try {
      const attempt = await new AgentAttempt(plan, launch, supervisor).start();
      const { skippedLines, outputCutOff } = result;
      result = {
        ...NOT_STARTED,
        ...attempt,
        skippedLines: skippedLines || attempt.skippedLines,
        outputCutOff: outputCutOff || attempt.outputCutOff,
      };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const startFailure = new UserError(
        error.message + (error.exitCode === EXIT_NOT_FOUND ? ` ${plan.installHint}` : ""),
        error.exitCode,
      );
      onStartFailure(startFailure);
      return { ...result, exit: error.exitCode, rejected: null };
    }
    const { state } = supervisor.record;
    const hasWorked = countWork(state) > workBefore;
    if (await limits.waitOut(hasWorked)) {
      // An agent that did nothing may have saved nothing, not even the prompt, so it is asked the same again.
      if (hasWorked && state.session !== null) asked = { prompt: AFTER_LIMIT, session: state.session };
      launch = startAgain(`${asked.session === null ? "starting the task afresh" : "going on"} after the usage limit`);
      continue;
    }
    const stoppedBy = result.lingered ? "lingering" : null;
    const outcome = settleOutcome({
      exit: result.exit,
      verdict: state.result?.kind ?? null,
      stoppedBy,
      turnOpen: false,
    });
    const agentSucceeded = outcome === "success" ||
      (outcome === "exited" && format === TEXT_FORMAT && !state.outcome?.unconfirmed);
    if (!verify || !agentSucceeded || supervisor.checkStop() !== null) break;

    const check = await runCheck(verify, supervisor);
    if (check.failure === null) break;
    result.rejected = `Its check failed${tries > 1 ? ` on all ${tries} tries` : ""}: ${check.failure}`;
    if (tries > retries || supervisor.checkStop() !== null) break;
    if (state.session === null) {
      supervisor.write([remark("warn", "the agent never named its session, so it cannot be given the failure")]);
      break;
    }
    asked = { prompt: retryPrompt(verify, check), session: state.session };
    launch = startAgain(`giving the failure back to the agent: try ${++tries} of ${retries + 1}`);
  }
  return result;
}

function countWork({ counts }: RunState): number {
  return counts.tools + counts.text_lines + counts.todo_updates;
}

async function runCheck(command: string, supervisor: Supervisor): Promise<CommandResult> {
  const check = await runUserCommand("verify", command, supervisor);
  // A check that a person cut short has said nothing.
  if (supervisor.checkStop() === "person") return check;
  const tree = await hashWorkingTree(supervisor.record.header.cwd!) ?? undefined;
  const verification = check.failure === null ? "passed" : "failed";
  supervisor.write([{
    kind: "fact",
    facts: { verification, command: truncate(command, 2000), exit: String(check.exit), tree },
  }]);
  return check;
}

function retryPrompt(command: string, { exit, tail }: CommandResult): string {
  return `Your work was checked with this command, and it failed with exit status ${exit}:\n\n${command}\n\n` +
    `The end of its output:\n\n${tail}\n\nFix the cause. Do not weaken or skip the check. It will be run again when you finish.`;
}
