import type { Activity } from "../../model/activity/activity.ts";
import { endingCard } from "../cards/ending-card.ts";
import { headerCard } from "../cards/header-card.ts";
import { PinnedFooter } from "../cards/pinned-footer.ts";
import type { DrawContext } from "../cards/layout.ts";
import { Presenter } from "../cards/presenter.ts";
import { CLEAR_STATUS, programStatus, takesProgramStatus } from "../cards/program-status.ts";
import type { Health } from "../../model/health/health.ts";
import { recordPath } from "../../store/record/layout.ts";
import { detailLines, type LoggedRequest } from "../../model/state/requests.ts";
import type { Header } from "../../model/state/header.ts";
import type { RunState } from "../../model/state/run-state.ts";
import { SIGNAL_EXITS } from "../../base/os/programs.ts";
import { print, printProblem, terminalSize } from "../../base/os/stdio.ts";
import { settlesWithin } from "../../base/os/time.ts";
import { paneWidth } from "../../base/text/capabilities.ts";
import { chooseStdoutContext } from "./choose-context.ts";

const FOOTER_MS = 1000;
const WARNING_PATIENCE_MS = 200;

export interface LivePaneOptions {
  /** The record being shown, if there is one. */
  dir: string | null;
  /** Where to look for the project's config. */
  projectDir: string | null;
  /** Feeds the status cards and the footer; without it there are none. */
  state?: () => RunState | null;
  hideEnd?: boolean;
}

/** The pane on this process's stdout. Writes go out in order, and each rejects once the reader has gone. */
export class LivePane {
  readonly #env = Deno.env.toObject();
  readonly #isTerminal = Deno.stdout.isTerminal();
  readonly #context: DrawContext;
  readonly #presenter: Presenter;
  readonly #state: LivePaneOptions["state"];
  #footer: PinnedFooter | null = null;
  #footerTimer: ReturnType<typeof setInterval> | undefined;
  #writing: Promise<void> = Promise.resolve();
  #unwritten = 0;
  #status = CLEAR_STATUS;
  #lastProgress = performance.now();

  constructor({ dir, projectDir, state, hideEnd }: LivePaneOptions) {
    const env = this.#env;
    const id = env.AGENT_RUN_RUN;
    const { context, warning } = chooseStdoutContext(projectDir);
    // The warning goes above the header, unless nobody is reading stderr.
    if (warning) this.#writing = settlesWithin(WARNING_PATIENCE_MS, printProblem(warning)).then(() => {});
    this.#context = context;
    this.#state = state;
    this.#presenter = new Presenter(this.#context, {
      status: state,
      streaming: id && dir !== null ? { id, display: recordPath(dir, "display") } : undefined,
      hideEnd,
    });
    if (state && env.AGENT_RUN_STATUS === "pinned" && this.#isTerminal && env.TERM && env.TERM !== "dumb") {
      this.#pinFooter();
    }
  }

  /** How long the reader has been refusing output. */
  get stuckMs(): number {
    return this.#unwritten > 0 ? performance.now() - this.#lastProgress : 0;
  }

  showHeader(header: Header): Promise<void> {
    return this.#write(headerCard(header, this.#context));
  }

  show(activities: readonly Activity[]): Promise<void> {
    this.#followResize();
    return this.#write(this.#presenter.push(activities));
  }

  /** Dim notes that are not part of the record's story, such as the worker's stderr. */
  showAsides(lines: readonly string[]): Promise<void> {
    return this.#write(lines.map((line) => this.#presenter.aside(line)).join(""));
  }

  /** All of a request that waits for a person, and the command that answers it. */
  showRequest(request: LoggedRequest, command: string): Promise<void> {
    return this.#write(this.#presenter.end() + requestCard(request, command, this.#context));
  }

  /** Tells the terminal itself how the run is doing. */
  reportHealth(health: Health, reason: string, state: RunState | null): void {
    if (!takesProgramStatus(this.#env, this.#isTerminal)) return;
    const status = programStatus(health, reason, state);
    if (status !== this.#status) this.#write(this.#status = status).catch(() => {});
  }

  /** Finishes the last line and gives the terminal its rows back; then the ending card, given a state and the cause of any crash. */
  close(ending?: RunState, crash?: string): Promise<void> {
    this.#followResize();
    // With no ending to show, the last report would go on being believed.
    if (!ending) this.reportHealth("unknown", "", null);
    const text = this.#presenter.end() + this.#unpinFooter();
    return this.#write(ending ? text + endingCard(ending, this.#context, crash) : text);
  }

  /** Removes the footer and the status, and exits, on a signal. Only for a viewer, which has no run to stop. */
  closeOnSignals(): void {
    if (!this.#footer && !(this.#state && takesProgramStatus(this.#env, this.#isTerminal))) return;
    for (const [name, status] of Object.entries(SIGNAL_EXITS)) {
      const signal = name as Deno.Signal;
      const leave = async (): Promise<void> => {
        await settlesWithin(FOOTER_MS, this.close());
        // A shell's loop ends at Ctrl-C only if the command died of the signal.
        Deno.removeSignalListener(signal, leave);
        Deno.kill(Deno.pid, signal);
        setTimeout(() => Deno.exit(status), FOOTER_MS);
      };
      Deno.addSignalListener(signal, leave);
    }
  }

  /** Takes the terminal's current width, so that later cards fit a window that was resized. */
  #followResize(): void {
    const columns = this.#isTerminal ? terminalSize()?.columns : null;
    if (columns) this.#context.width = paneWidth(this.#env, columns);
  }

  #pinFooter(): void {
    this.#footer = new PinnedFooter(this.#context);
    this.#footerTimer = setInterval(this.#drawFooter, FOOTER_MS);
    Deno.addSignalListener("SIGWINCH", this.#drawFooter);
    this.#drawFooter();
  }

  #unpinFooter(): string {
    const footer = this.#footer;
    if (!footer) return "";
    this.#footer = null;
    clearInterval(this.#footerTimer);
    Deno.removeSignalListener("SIGWINCH", this.#drawFooter);
    return footer.remove();
  }

  readonly #drawFooter = (): void => {
    const size = terminalSize();
    if (!size || this.stuckMs > FOOTER_MS) return;
    this.#write(this.#footer?.draw(this.#state?.() ?? null, size, Date.now(), this.#presenter.unfinishedLine) ?? "")
      .catch(() => {});
  };

  #write(text: string): Promise<void> {
    if (text === "") return this.#writing;
    if (this.#unwritten++ === 0) this.#lastProgress = performance.now();
    return this.#writing = this.#writing.then(() => print(text)).finally(() => {
      this.#unwritten--;
      this.#lastProgress = performance.now();
    });
  }
}

/** Everything that a request asks, uncut and left for the terminal to wrap, with the command that answers it. */
function requestCard(request: LoggedRequest, command: string, { look: { marks, paint } }: DrawContext): string {
  const side = paint.warn(marks.side);
  const heading = `${marks.wait} ${request.kind === "input" ? "question" : "permission request"} ${request.id}`;
  return [
    `${side} ${paint.warn(heading)}`,
    ...detailLines(request).map((line) => `${side}   ${line}`),
    `${side} ${paint.accent(command)}${request.kind === "input" ? "" : paint.dim("  (or deny)")}`,
    "",
  ].join("\n");
}
