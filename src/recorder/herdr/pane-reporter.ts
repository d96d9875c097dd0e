import { truncateLine } from "../../base/text/sanitise.ts";
import type { Health } from "../../model/health/health.ts";
import { HERDR_AGENT } from "../../model/run-summary.ts";
import { type HealthListener, runTitle } from "../notify/health-changes.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { settlesWithin, Timer } from "../../base/os/time.ts";
import { type HerdrPane, tellPane } from "./pane.ts";

const SOURCE = "custom:agent-stream";
const REFRESH_MS = 20_000;
const PATIENCE_MS = 500;
const MAX_TEXT = 80;

interface News {
  health: Health;
  reason: string;
  title: string;
  agent: string;
}

/** Keeps the Herdr pane that a run is shown in told of the run's health. */
export class PaneReporter implements HealthListener {
  readonly #pane: HerdrPane;
  readonly #refreshMs: number;
  readonly #refresh = new Timer();
  #news: News | null = null;
  #sending = false;
  #released: Promise<unknown> | null = null;
  #lastSeq = 0;

  constructor(pane: HerdrPane, refreshMs: number = REFRESH_MS) {
    this.#pane = pane;
    this.#refreshMs = refreshMs;
  }

  changed(health: Health, reason: string, state: RunState): void {
    if (state.status === "ended") return this.#release();
    this.#news = { health, reason, title: runTitle(state), agent: state.agent ?? HERDR_AGENT };
    this.#sendNewest();
  }

  async settle(): Promise<void> {
    this.#release();
    await settlesWithin(PATIENCE_MS, this.#released!);
  }

  /** What changed again while Herdr was being slow is never sent. */
  async #sendNewest(): Promise<void> {
    if (this.#sending || this.#released) return;
    const news = this.#news!;
    this.#sending = true;
    await this.#report(news);
    this.#sending = false;
    // Saying it again keeps the metadata from expiring, and makes good a report that was lost.
    if (!this.#released) this.#refresh.start(news === this.#news ? this.#refreshMs : 0, () => this.#sendNewest());
  }

  #report({ health, reason, title, agent }: News): Promise<unknown> {
    // Herdr has no word for a stall, and its `blocked` is for a question that a person must answer.
    const state = health === "working" || health === "blocked" || health === "idle" ? health : "unknown";
    // We hear only of changes of health, so the reason for `working` would soon be out of date.
    const message = health === "working" ? null : truncateLine(reason, MAX_TEXT);
    return Promise.all([
      this.#tell("pane.report_agent", { agent: HERDR_AGENT, state, ...message && { message } }),
      this.#tell("pane.report_metadata", {
        title: truncateLine(title, MAX_TEXT),
        display_agent: truncateLine(agent, MAX_TEXT),
        state_labels: { unknown: state === "unknown" ? health : "unknown" },
        tokens: { health, reason: message },
        ttl_ms: 3 * this.#refreshMs,
      }),
    ]);
  }

  /** This need not wait its turn: Herdr drops a report that arrives after one with a higher number. */
  #release(): void {
    this.#refresh.cancel();
    this.#released ??= this.#news === null ? Promise.resolve() : Promise.all([
      this.#tell("pane.release_agent", { agent: HERDR_AGENT }),
      this.#tell("pane.report_metadata", {
        clear_title: true,
        clear_display_agent: true,
        clear_state_labels: true,
        tokens: { health: null, reason: null },
      }),
    ]);
  }

  /** Herdr remembers a pane's last number from one run to the next, so numbers come from the clock. */
  #tell(method: string, params: object): Promise<void> {
    this.#lastSeq = Math.max(this.#lastSeq + 1, Date.now() * 1000);
    return tellPane(this.#pane, method, { source: SOURCE, seq: this.#lastSeq, ...params });
  }
}
