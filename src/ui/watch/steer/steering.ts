import { truncateLine } from "../../../base/text/sanitise.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { openRequests } from "../../../monitor/requests.ts";
import type { DrawContext } from "../../cards/layout.ts";
import { wrap } from "../../../base/text/width.ts";
import { ruleRow } from "../screen-rows.ts";
import type { Key } from "../keys.ts";
import { ARMING_MS, Dialog, type Order, type Press } from "./dialog.ts";
import { fullName } from "./dialog-view.ts";
import { isOffered, whyUnavailable, type Wish } from "./hints.ts";
import { isAnswerable } from "../../../actions/available-actions.ts";
import { describeAnswer, describeStop } from "../../cards/action-results.ts";
import { stopRun } from "../../../actions/control/stop.ts";
import { answerRun } from "../../../actions/control/answer.ts";
import { sendPrompt } from "../../../actions/control/prompt.ts";
import { errorMessage, UserError } from "../../../base/os/errors.ts";

const DOING = { stop: "stopping", merge: "merging", discard: "discarding" };
const REPORT_MS = 8000;
/** A key that was already on its way must not take a report off the screen unread. */
const LEAST_REPORT_MS = 2000;

interface Report {
  text: string;
  kind: "working" | "done" | "refused" | "failed";
  at: number;
}

/** Merges or discards a run's work, and words the result. Throws if that was not done. */
async function settleWork(entry: RunEntry, wish: "merge" | "discard"): Promise<string> {
  const { describeDiscard, describeMerge } = await import("../../cards/merge-results.ts");
  if (wish === "discard") {
    return describeDiscard(await (await import("../../../actions/work/discard.ts")).discardRun(entry));
  }
  const [result] = await Array.fromAsync((await import("../../../actions/work/merge.ts")).mergeRuns([entry]));
  if (result!.status === "not-merged") throw new UserError(describeMerge(result!), 1);
  return describeMerge(result!);
}

function reportKey({ key }: RunEntry, wish: Wish): string {
  return ["answer", "stop", "merge", "discard"].includes(wish) ? key : `${key} ${wish}`;
}

/** Answering, prompting and stopping: the dialog, the work that goes on behind the screen, and what came of it. */
export class Steering {
  readonly #changed: () => void;
  readonly #refresh: () => void;
  readonly #entryFor: (key: string) => RunEntry | null;
  /** Prompts that were written and not taken, by the run's key. */
  readonly #unsent = new Map<string, string>();
  #dialog: Dialog | null = null;
  #finishedAt = -Infinity;
  /** By the run's key. */
  readonly #reports = new Map<string, Report>();

  constructor(changed: () => void, refresh: () => void, entryFor: (key: string) => RunEntry | null) {
    this.#entryFor = entryFor;
    this.#changed = changed;
    this.#refresh = refresh;
  }

  get isOpen(): boolean {
    return this.#dialog !== null;
  }

  /** An Esc meant for a dialog that has just closed by itself would otherwise quit the watcher. */
  takes(key: Key, now: number): boolean {
    return this.isOpen || (key === "escape" && now - this.#finishedAt < ARMING_MS);
  }

  /** Whether a wish can be met now. If not, the screen says why. */
  admits(entry: RunEntry, wish: Wish): boolean {
    const key = reportKey(entry, wish);
    if (this.#reports.get(key)?.kind === "working") return false;
    this.#reports.delete(key);
    if (!isOffered(entry, wish)) this.#report(entry, "refused", whyUnavailable(entry, wish), key);
    return isOffered(entry, wish);
  }

  reportFailure(entry: RunEntry, wish: Wish, why: string): void {
    this.#report(entry, "failed", why, reportKey(entry, wish));
  }

  open(entry: RunEntry, wish: Exclude<Wish, "peek" | "attach">): void {
    if (!this.admits(entry, wish)) return;
    this.#dialog = new Dialog(entry, wish, this.#unsent.get(entry.key));
    if (wish === "answer") void this.#read(this.#dialog);
    this.#changed();
  }

  update(): void {
    this.#dialog?.update(this.#entryFor(this.#dialog.entry.key));
  }

  key(press: Press): void {
    const dialog = this.#dialog;
    const order = dialog?.key(press);
    if (typeof dialog?.prompt === "string") this.#unsent.set(dialog.entry.key, dialog.prompt);
    if (order === "close") this.#dialog = null;
    else if (dialog && order?.kind === "send") void this.#send(order.text, dialog.entry);
    else if (dialog && order && order.kind !== "send") void this.#carryOut(order, dialog);
    this.#changed();
  }

  /** Call on any other key: the person has seen the reports. */
  dismiss(now: number): void {
    for (const [key, { kind, at }] of this.#reports) {
      if (kind === "refused" || (kind !== "working" && now - at >= LEAST_REPORT_MS)) this.#reports.delete(key);
    }
  }

  /** The dialog, or else the screen `behind` it with the reports above its last row. A failure stays until a key. */
  view(behind: () => string[], context: DrawContext, height: number, now: number): string[] {
    if (this.#dialog) return this.#dialog.view(context, height, now);
    const { look: { paint, marks }, width } = context;
    const styles = {
      working: [marks.active, paint.accent],
      done: [marks.done, paint.ok],
      refused: [marks.warn, paint.warn],
      failed: [marks.error, paint.err],
    } as const;
    const lines = [...this.#reports.values()]
      .filter(({ kind, at }) => kind === "working" || kind === "failed" || now - at < REPORT_MS)
      .flatMap(({ kind, text }) => wrap(`${styles[kind][0]} ${text}`, width).map(styles[kind][1]))
      .slice(0, Math.max(1, height - 2));
    const rows = behind();
    if (lines.length === 0) return rows;
    const from = Math.max(0, rows.length - 1 - lines.length);
    const coversRule = from > 0 && rows.slice(from, -1).some((row) => row.includes(marks.rule.repeat(width >> 1)));
    const above = coversRule ? [...rows.slice(0, from - 1), ruleRow(context.look, width)] : rows.slice(0, from);
    return [...above, ...lines, ...rows.slice(-1)];
  }

  async #read(dialog: Dialog): Promise<void> {
    const { entry } = dialog;
    // Only the request that the row stood for: one that was asked since has not been seen by anyone.
    const wanted = entry.state!.requests.find((each) => isAnswerable(entry, each));
    const request = (await openRequests(entry)).find(({ id }) => id === wanted?.id);
    if (request) dialog.show(request);
    else dialog.fail("The request is no longer open, or could not be read.");
    this.#changed();
  }

  async #carryOut(order: Exclude<Order, { kind: "send" }>, dialog: Dialog): Promise<void> {
    const { entry } = dialog;
    this.#report(entry, "working", order.kind === "answer" ? `answering ${order.id}` : DOING[order.kind]);
    try {
      const result = order.kind === "stop"
        ? describeStop(await stopRun(entry))
        : order.kind === "answer"
        ? describeAnswer(await answerRun(entry, order.answer, { id: order.id }))
        : await settleWork(entry, order.kind);
      if (this.#dialog === dialog) [this.#dialog, this.#finishedAt] = [null, Date.now()];
      this.#report(entry, "done", result);
    } catch (error) {
      const why = truncateLine(errorMessage(error), 1000);
      dialog.fail(why);
      this.#report(entry, "failed", why);
    }
    this.#refresh();
  }

  /** A prompt may wait for a long turn, so the dialog closes at once, and the run can be steered meanwhile. */
  async #send(text: string, entry: RunEntry): Promise<void> {
    const report = (kind: Report["kind"], words: string): void =>
      this.#report(entry, kind, words, reportKey(entry, "send"));
    const look = (): Promise<RunEntry> => {
      const now = this.#entryFor(entry.key);
      return now ? Promise.resolve(now) : Promise.reject(new Error("its record is gone, so nothing was sent."));
    };
    [this.#dialog, this.#finishedAt] = [null, Date.now()];
    report("working", entry.health === "working" ? "the prompt waits for the end of its turn" : "sending the prompt");
    try {
      const warning = await sendPrompt({ look, machine: entry.machine, dir: entry.snapshot!.dir }, text);
      this.#unsent.delete(entry.key);
      report("done", warning || "it took the prompt");
    } catch (error) {
      report("failed", errorMessage(error));
    }
    this.#refresh();
  }

  #report(entry: RunEntry, kind: Report["kind"], text: string, key: string = entry.key): void {
    this.#reports.set(key, {
      kind,
      text: `${truncateLine(fullName(entry), 60)}: ${truncateLine(text, 1000)}`,
      at: Date.now(),
    });
    this.#changed();
  }
}
