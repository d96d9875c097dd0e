import type { RunMonitor } from "../../monitor/run-monitor.ts";
import { PromptNote } from "../../store/record/prompt-note.ts";
import { UnconfirmedAction } from "../../store/unconfirmed-action.ts";
import { runRemotelyOnce } from "./remote.ts";
import { taskArguments } from "./start-remote.ts";
import { WAIT_EXITS } from "./wait.ts";
import { pollUntil, sleep } from "../../base/os/time.ts";
import { requireAvailable } from "../available-actions.ts";
import { Refusal, requireOwner } from "./refusal.ts";
import { claimPrompt, newPromptName, postPrompt, type Receipt, takeReceipt } from "../../store/record/inbox.ts";
import { InteractiveRecord } from "../../recorder/interactive/record.ts";
import { startSidecar } from "../../recorder/interactive/start-sidecar.ts";
import { runArguments } from "../../monitor/requests.ts";

const LOOK_MS = 200;
/** Long enough to type a prompt and see it taken, and shorter than a command over ssh may take. */
const RECEIPT_PATIENCE_MS = 45_000;
/** How long another machine waits for a turn that began just as its prompt was on the way. */
const REMOTE_TURN_PATIENCE = "5s";
const NOT_TAKEN = "the prompt was not taken";
const TAKEN_EARLIER = "an earlier attempt did give this prompt. It was not given again.";

type Prompted = Pick<RunMonitor, "look" | "machine" | "dir">;

export interface PromptOptions {
  /** Limits the wait for the agent's turn to end. */
  timeoutMs?: number;
  /** Of all the attempts with one key, at most one gives the prompt. */
  once?: string;
}

/** Gives an interactive agent its next prompt, and resolves once it has taken it: to a warning, or "". */
export async function sendPrompt(run: Prompted, text: string, options: PromptOptions = {}): Promise<string> {
  const giveUpAt = performance.now() + (options.timeoutMs ?? Infinity);
  return await (run.machine.remote ? promptRemotely : promptHere)(run, text, giveUpAt, options.once);
}

/** Waits until the agent has finished its turn. Throws if it comes to need a person, or the time is up. */
async function waitForTurn(run: Prompted, giveUpAt: number): Promise<void> {
  for (;; await sleep(run.machine.remote ? run.machine.pollMs : LOOK_MS)) {
    const entry = await run.look();
    requireAvailable(entry, "send");
    if (entry.health !== "working") return;
    if (performance.now() > giveUpAt) {
      throw new Refusal("still-open", "the agent is still working, so nothing was sent.", WAIT_EXITS.timeout);
    }
  }
}

async function promptHere(run: Prompted, text: string, giveUpAt: number, once?: string): Promise<string> {
  const { dir } = run;
  requireOwner(dir);
  using note = once === undefined ? null : await PromptNote.open(dir, once);
  const wasTaken = async (name: string): Promise<boolean> => {
    const receipt = await awaitReceipt(dir, name);
    note?.save(receipt.code === "refused" ? { refused: receipt.message } : { taken: receipt.code === "taken" });
    if (receipt.code === "refused") throw new Refusal("not-delivered", `${NOT_TAKEN}: ${receipt.message}`);
    return receipt.code === "taken";
  };
  const { posted, taken, refused } = note?.earlier ?? {};
  if (refused) throw new Refusal("not-delivered", `${NOT_TAKEN} at an earlier attempt: ${refused}`);
  // Claiming a prompt that is still in the inbox takes it back.
  if (taken || (posted && !claimPrompt(dir, posted) && await wasTaken(posted))) return TAKEN_EARLIER;
  note?.save({});
  for (;; await sleep(LOOK_MS)) {
    await waitForTurn(run, giveUpAt);
    const name = newPromptName();
    note?.save({ posted: name });
    postPrompt(dir, text, false, name);
    await wakeSidecar(dir);
    if (await wasTaken(name)) return "";
  }
}

async function awaitReceipt(dir: string, name: string): Promise<Receipt> {
  const seen: { receipt: Receipt | null } = { receipt: null };
  await pollUntil(() => (seen.receipt = takeReceipt(dir, name)) !== null, RECEIPT_PATIENCE_MS);
  if (seen.receipt) return seen.receipt;
  const fate = claimPrompt(dir, name) ? "nothing was typed" : "it may have been typed";
  return {
    code: "refused",
    message: `the time ran out, and ${fate}. See \`agent-stream explain ${runArguments(dir)}\`.`,
  };
}

/** The wait for the agent's turn is done here, since a command over ssh has a deadline. */
async function promptRemotely(run: Prompted, text: string, giveUpAt: number, once?: string): Promise<string> {
  const { machine, dir } = run;
  for (let isFirst = true;; isFirst = false) {
    using action = await UnconfirmedAction.open("prompt", machine.name, dir, text, once);
    // After a lost attempt the agent may be busy with this very prompt, and only its machine can tell.
    if (!isFirst || !(action.earlier || once)) await waitForTurn(run, giveUpAt);
    const key = once ?? action.earlier?.note ?? crypto.randomUUID();
    const howToRepeat = `The same command${action.begin(key) ? "" : ` with --once ${key}`} is safe to repeat.`;
    const args = ["send", "--once", key, "--timeout", REMOTE_TURN_PATIENCE, ...taskArguments(text), dir];
    try {
      return (await runRemotelyOnce(machine, args, { action, howToRepeat, stdin: text })).warning;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // Now that the person has been told how it went, a repeat is meant anew.
      if (error.message.includes(NOT_TAKEN)) action.settle();
      if (error.exitCode !== WAIT_EXITS.timeout) throw error;
    }
  }
}

/** Makes sure that an interactive agent has a sidecar, to pass on what is in its inbox. */
export async function wakeSidecar(dir: string): Promise<void> {
  using record = await InteractiveRecord.open(dir);
  if (record && !record.ended) startSidecar(dir);
}
