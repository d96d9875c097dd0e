import type { AgentLink, AgentView, InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { readSavedState, type SavedState, type TmuxPane } from "./saved-state.ts";
import type { JsonObject } from "../../base/json/narrow.ts";
import { captureScreen, findPane, hasTerminal, pasteText, pressKeys } from "./window.ts";
import { describeError, UserError } from "../../base/os/errors.ts";
import { isRunning } from "../../base/processes/lookup.ts";
import {
  claimPrompt,
  nextPrompt,
  postedAnswer,
  postReceipt,
  type Receipt,
  refuseAnswer,
} from "../../store/record/inbox.ts";
import type { Answer } from "../../model/state/requests.ts";
import type { OpenPrompt } from "../../agents/interactive/turn-state.ts";
import { InteractiveRecord } from "./record.ts";
import { refuseTask } from "./awaited-task.ts";
import { pollUntil } from "../../base/os/time.ts";

/** A prompt that nothing picked up in this time has been given up by its sender. */
const STALE_PROMPT_MS = 30_000;
const TAKE_PATIENCE_MS = 25_000;

/** What steering needs of the sidecar. */
export interface Steered {
  readonly dir: string;
  readonly agent: AgentView;
  /** Looks at all the evidence now. */
  refresh(): Promise<SavedState>;
  emit(event: JsonObject): Promise<void>;
}

/** Passes on the answers and prompts that are left in an interactive agent's inbox, one at a time. */
export class Steering {
  /** Whether one is being passed on now. */
  isBusy = false;
  readonly #sidecar: Steered;

  constructor(sidecar: Steered) {
    this.#sidecar = sidecar;
  }

  /** Starts on the next message, if there is one. */
  check(saved: SavedState, adapter: InteractiveAdapter): void {
    const work = this.isBusy ? null : this.#next(saved, adapter);
    if (!work) return;
    this.isBusy = true;
    work.catch(() => {}).finally(() => this.isBusy = false);
  }

  /** A link through which keys are sent only while `whyNot` finds no objection. `beforeKeys` is the last step. */
  link(whyNot: (saved: SavedState) => string | null, beforeKeys?: () => Promise<void>): AgentLink {
    const sidecar = this.#sidecar;
    const look = async (typedOnly = false): Promise<{ saved: SavedState; pane: TmuxPane; screen: string }> => {
      const saved = await sidecar.refresh();
      const pane = await findPane(saved);
      const screen = pane && await captureScreen(pane, typedOnly);
      if (!pane || screen === null) throw new UserError("it is in no tmux window that can be typed into.", 1);
      return { saved, pane, screen };
    };
    const safePane = async (isSafe: (screen: string) => boolean): Promise<TmuxPane> => {
      if (!await hasTerminal(sidecar.agent.pid)) {
        throw new UserError("the agent does not have its terminal just now.", 1);
      }
      const { saved, pane, screen } = await look();
      const objection = whyNot(saved) ?? (isSafe(screen) ? null : "its screen does not show what was expected.");
      if (objection !== null) throw new UserError(objection, 1);
      await beforeKeys?.();
      return pane;
    };
    return {
      get agent(): AgentView {
        return sidecar.agent;
      },
      refresh: async () => (await sidecar.refresh()).conversation,
      emit: (event) => sidecar.emit(event),
      screen: async (options) => (await look(options?.typedOnly)).screen,
      press: async (keys, isSafe) => await pressKeys(await safePane(isSafe), keys),
      paste: async (text, isSafe, newline) => await pasteText(await safePane(isSafe), text, newline),
    };
  }

  #next(saved: SavedState, adapter: InteractiveAdapter): Promise<void> | null {
    const { dir } = this.#sidecar;
    for (const request of saved.conversation.requests) {
      // A hook that waits gives its own answer.
      const answer = request.claimed || request.sent || (request.waiter && isRunning(request.waiter))
        ? null
        : postedAnswer(dir, request.id);
      if (answer) return this.#answer(request.id, answer, adapter);
    }
    const prompt = nextPrompt(dir);
    if (!prompt || (prompt.patient && whyNotReady(saved) !== null) || !claimPrompt(dir, prompt.name)) return null;
    if (!prompt.patient && Date.now() - prompt.postedMs > STALE_PROMPT_MS) return null;
    return this.#prompt(prompt.text, adapter).catch((error): Receipt => ({ code: "refused", message: explain(error) }))
      .then(async (receipt) => {
        postReceipt(dir, prompt.name, receipt);
        if (!prompt.patient || receipt.code === "taken") return;
        using record = await InteractiveRecord.open(dir);
        if (record && !record.ended) record.update((turns) => refuseTask(turns, receipt.message), adapter);
      });
  }

  async #answer(id: string, answer: Answer, adapter: InteractiveAdapter): Promise<void> {
    const find = (saved: SavedState): OpenPrompt | undefined =>
      saved.conversation.requests.find((each) => each.id === id);
    const request = find(await this.#sidecar.refresh());
    if (!request) return;
    const mark = async (marks: Pick<OpenPrompt, "claimed" | "sent">): Promise<boolean> => {
      using record = await InteractiveRecord.open(this.#sidecar.dir);
      const open = record && find(record.saved);
      return Boolean(open && Object.assign(open, marks));
    };
    // Not sooner, or an answer at the keyboard in the meantime would be recorded as this one.
    const markSent = async (): Promise<void> => {
      if (!await mark({ sent: answer.how })) throw new UserError(CLOSED, 1);
    };
    try {
      if (request.terminalOnly || !adapter.answer) throw new UserError("it can be answered only in its terminal.", 1);
      // First, so that no later sidecar can answer a second time.
      await mark({ claimed: true });
      if (adapter.abilities.answer !== "keys") await markSent();
      await adapter.answer(request, answer, this.link((saved) => find(saved) ? null : CLOSED, markSent));
    } catch (error) {
      refuseAnswer(this.#sidecar.dir, id, explain(error));
      await mark({ claimed: undefined, sent: undefined });
    }
  }

  async #prompt(text: string, adapter: InteractiveAdapter): Promise<Receipt> {
    const before = await this.#sidecar.refresh();
    const objection = adapter.prompt ? whyNotReady(before) : "this agent takes prompts only in its terminal.";
    if (objection !== null) return { code: objection === WORKING ? "busy" : "refused", message: objection };
    await adapter.prompt!(text, this.link(whyNotReady));
    const wasTaken = (): boolean =>
      (readSavedState(this.#sidecar.dir)?.conversation.prompts ?? 0) > before.conversation.prompts;
    if (await pollUntil(wasTaken, TAKE_PATIENCE_MS)) return { code: "taken" };
    return { code: "refused", message: "it was handed over, but the agent has not said that it took it." };
  }
}

const CLOSED = "the request has just been closed.";
const WORKING = "it is working.";

/** Why a prompt must not be given now; null when the agent is known to wait for one. */
function whyNotReady({ conversation: { requests, resting, source }, speaker }: SavedState): string | null {
  if (requests.length > 0) return "it is blocked, and text could answer its request.";
  if (source === "none" || source === "screen" || (speaker && !isRunning(speaker))) return "its state is unknown.";
  return resting ? null : WORKING;
}

function explain(error: unknown): string {
  return error instanceof UserError ? error.message : `${describeError(error)}.`;
}
