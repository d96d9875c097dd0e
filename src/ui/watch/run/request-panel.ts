import type { RunEntry } from "../../../monitor/entry.ts";
import { openRequests } from "../../../monitor/requests.ts";
import { type DrawContext, separated } from "../../cards/layout.ts";
import type { LoggedRequest } from "../../../model/state/requests.ts";
import { plural } from "../../../base/text/units.ts";
import { ANSWER_KEY } from "../steer/hints.ts";
import { requestRows, requestTitle } from "../steer/request-rows.ts";
import type { Panel } from "./stack-parts.ts";
import { isAvailable } from "../../../actions/available-actions.ts";

/** The rules, the footer and the least of the transcript. */
const OTHER_ROWS = 8;

/** The request that a run waits on. It is read once, since a request never changes. */
export class RequestPanel {
  readonly #redraw: () => void;
  #request: LoggedRequest | null = null;
  #waiting: readonly { id: string }[] = [];
  #reading = false;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  async update(entry: RunEntry | null): Promise<void> {
    this.#waiting = entry && isAvailable(entry, "answer") ? entry.state!.requests : [];
    const id = this.#waiting[0]?.id;
    if (!entry || id === undefined || id === this.#request?.id || this.#reading) return;
    this.#reading = true;
    this.#request = (await openRequests(entry)).find((request) => request.id === id) ?? null;
    this.#reading = false;
    this.#redraw();
  }

  /** What the screen has no room for is counted, and the answer dialog shows it. */
  panel(belowHeader: number, context: DrawContext): Panel | null {
    const request = this.#request;
    if (!request || request.id !== this.#waiting[0]?.id) return null;
    const { look } = context;
    const rows = requestRows(request, context);
    const most = Math.max(2, belowHeader - OTHER_ROWS);
    const rest = look.paint.warn(`${plural(rows.length - most + 1, "more row")}: ${ANSWER_KEY} shows all`);
    const queued = this.#waiting.length - 1;
    return {
      title: separated(look, requestTitle(request), queued > 0 ? `${queued} more after it` : ""),
      rows: rows.length <= most ? rows : [...rows.slice(0, most - 1), rest],
    };
  }
}
