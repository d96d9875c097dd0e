import { truncateLine } from "../../../base/text/sanitise.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import { openRequests } from "../../../monitor/requests.ts";
import type { DrawContext } from "../../cards/layout.ts";
import { wrap } from "../../../base/text/width.ts";
import { ruleRow } from "../screen-rows.ts";
import type { Key } from "../keys.ts";
import { ARMING_MS, Dialog, type Order, type Press } from "./dialog.ts";
import { fullName } from "./dialog-view.ts";
import { whyUnavailable } from "./hints.ts";
import { isAvailable } from "../../../actions/available-actions.ts";
import { describeAnswer, describeStop } from "../../cards/action-results.ts";
import { stopRun } from "../../../actions/control/stop.ts";
import { answerRun } from "../../../actions/control/answer.ts";
import { errorMessage } from "../../../base/os/errors.ts";

const REPORT_MS = 8000;
/** A key that was already on its way must not take a report off the screen unread. */
const LEAST_REPORT_MS = 2000;

interface Report {
  text: string;
  kind: "working" | "done" | "refused" | "failed";
  at: number;
}

/** Answering and stopping: the dialog, the work that goes on behind the screen, and what came of it. */
export class Steering {
  readonly #changed: () => void;
  readonly #refresh: () => void;
  #dialog: Dialog | null = null;
  #finishedAt = -Infinity;
  /** By the run's key. */
  readonly #reports = new Map<string, Report>();

  constructor(changed: () => void, refresh: () => void) {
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

  open(entry: RunEntry, wish: "answer" | "stop"): void {
    if (this.#reports.get(entry.key)?.kind === "working") return;
    if (!isAvailable(entry, wish)) return this.#report(entry, "refused", whyUnavailable(entry, wish));
    this.#reports.delete(entry.key);
    this.#dialog = new Dialog(entry, wish);
    if (wish === "answer") void this.#read(this.#dialog);
    this.#changed();
  }

  update(entryFor: (key: string) => RunEntry | null): void {
    this.#dialog?.update(entryFor(this.#dialog.entry.key));
  }

  key(press: Press): void {
    const dialog = this.#dialog;
    const order = dialog?.key(press);
    if (order === "close") this.#dialog = null;
    else if (dialog && order) void this.#carryOut(order, dialog);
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
    const request = (await openRequests(entry)).find(({ id }) => id === entry.state!.requests[0]!.id);
    if (request) dialog.show(request);
    else dialog.fail("The request is no longer open, or could not be read.");
    this.#changed();
  }

  async #carryOut(order: Order, dialog: Dialog): Promise<void> {
    const { entry } = dialog;
    this.#report(entry, "working", order.kind === "stop" ? "stopping" : `answering ${order.id}`);
    try {
      const result = order.kind === "stop"
        ? describeStop(await stopRun(entry))
        : describeAnswer(await answerRun(entry, order.answer, { id: order.id }));
      if (this.#dialog === dialog) [this.#dialog, this.#finishedAt] = [null, Date.now()];
      this.#report(entry, "done", result);
    } catch (error) {
      const why = truncateLine(errorMessage(error), 1000);
      dialog.fail(why);
      this.#report(entry, "failed", why);
    }
    this.#refresh();
  }

  #report(entry: RunEntry, kind: Report["kind"], text: string): void {
    this.#reports.set(entry.key, {
      kind,
      text: `${truncateLine(fullName(entry), 60)}: ${truncateLine(text, 1000)}`,
      at: Date.now(),
    });
    this.#changed();
  }
}
