import { readProjectConfig } from "../../../store/config/project-config.ts";
import type { RunEntry } from "../../../monitor/entry.ts";
import type { DrawContext } from "../../cards/layout.ts";
import { planLook } from "../../cards/plan-gauge.ts";
import { describeError } from "../../../base/os/errors.ts";
import type { Look } from "../../theme/look.ts";
import { type Key, rowsMoved } from "../keys.ts";
import { plainProse } from "./blocks.ts";
import { DisplayWindow } from "./display-window.ts";
import { controlsRow, nowRow } from "./footer.ts";
import { type Panel, stackParts } from "./stack-parts.ts";
import { headerRows, runBackground } from "./header.ts";
import { planPanel } from "./plan-panel.ts";
import { RecordReader, WholeState } from "./record-reader.ts";
import { RequestPanel } from "./request-panel.ts";
import { Search } from "./search.ts";
import { isLive, type ViewedRun } from "./viewed-run.ts";
import { telemetryPanel } from "./telemetry-panel.ts";
import { Transcript } from "./transcript.ts";
import { isQueued } from "../../../model/queue.ts";

const BACK_KEYS: readonly Key[] = ["escape", "backspace", "h", "left"];
const WHEEL_ROWS = 3;
/** A machine that is polled this often is near, and its reads cost next to nothing. */
const NEAR_POLL_MS = 1000;

/** One run, full screen. Keys and drawing use only what has been read; reading goes on in the background. */
export class RunView {
  readonly #context: Omit<DrawContext, "width">;
  readonly #redraw: () => void;
  readonly #reader: RecordReader;
  readonly #window: DisplayWindow;
  readonly #whole: WholeState;
  readonly #transcript: Transcript;
  readonly #search: Search;
  readonly #request: RequestPanel;
  #subject: ViewedRun;
  #preferredMetrics: readonly string[] | undefined;
  #showsPlan = true;
  #markdown = false;
  #markdownProblem: string | null = null;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  constructor(entry: RunEntry, { look, home }: { look: Look; home: string | null }, redraw: () => void) {
    this.#subject = { entry, gone: false };
    this.#context = { look, home };
    this.#redraw = (): void => this.#closed ? undefined : redraw();
    this.#reader = new RecordReader(entry.machine, entry.snapshot?.dir ?? null);
    this.#window = new DisplayWindow(this.#reader, (change) => {
      if (change === "restarted") this.#move("end");
      this.#redraw();
    });
    this.#whole = new WholeState(this.#reader, this.#redraw);
    this.#transcript = new Transcript(this.#window, { look, home, width: 80 });
    this.#search = new Search(this.#reader, this.#window, this.#transcript, this.#redraw);
    this.#request = new RequestPanel(this.#redraw);
    this.#pollDisplay();
    void this.#whole.refresh(true);
    void this.#request.update(entry);
  }

  /** Whether keys go to the search prompt. */
  get isTyping(): boolean {
    return this.#search.draft !== null;
  }

  /** Call after each poll. Null says that the record is gone. */
  update(entry: RunEntry | null): void {
    const before = this.#subject.entry;
    this.#subject = { entry: entry ?? before, gone: !entry };
    if (!this.#closed) void this.#request.update(entry);
    if (!entry || this.#closed) return;
    // Two writes can share a modification time, but each is parsed into a state of its own.
    const changed = entry.changed !== before.changed || entry.state !== before.state;
    if (changed) this.#pollDisplay();
    void this.#whole.refresh(changed);
  }

  key(key: Key): "handled" | "back" | "unhandled" {
    const search = this.#search;
    if (search.draft !== null) return search.type(key) || this.#moveWhileTyping(key) ? "handled" : "unhandled";
    if (this.#move(key)) return "handled";
    if (key === "escape" && search.query !== "") search.clear();
    else if (BACK_KEYS.includes(key)) return "back";
    else if (key === "/") search.prompt();
    else if (key === "n" || key === "N") search.jump(key === "N");
    else if (key === "p") this.#showsPlan = !this.#showsPlan;
    else if (key === "m") void this.#toggleMarkdown();
    else return "unhandled";
    return "handled";
  }

  /** Exactly `height` rows, none wider than `width`. */
  view(width: number, height: number, now: number): string[] {
    const context = { ...this.#context, width: Math.max(0, width) };
    const subject = this.#subject;
    const transcript = this.#transcript;
    const body = (rows: number): string[] => this.#body(context, rows);
    const { problem } = this.#window;
    const trouble = problem === null ? this.#markdownProblem : `cannot read the output: ${problem}`;
    const controls = {
      position: !transcript.following ? `${transcript.percent}%` : isLive(this.#subject) ? "following" : "end",
      following: transcript.following,
      markdown: this.#markdown,
      hasPlan: Boolean(this.#whole.state?.todos.length),
      search: this.#search,
      entry: subject.gone ? null : subject.entry,
    };
    const header = headerRows(subject, height, now, context);
    const request = this.#request.panel(height - header.length, context);
    const background = runBackground(subject, now, context);
    const panels = [...request ? [request] : [], ...this.#panels(height, now, context)];
    const dir = subject.entry.snapshot?.dir ?? "";
    const footer = [nowRow(subject, trouble, now, context), controlsRow(controls, dir, context)] as const;
    return stackParts({ header, background, panels, body, footer }, height, context);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#search.stop();
    this.#reader.close();
  }

  /** What stands between the header and the transcript, from the top. */
  #panels(height: number, now: number, context: DrawContext): Panel[] {
    const { state } = this.#whole;
    if (!state) return [];
    const subject = this.#subject;
    const preferred = this.#preferredMetrics ??= preferredMetrics(subject.entry, state.project.dir);
    return [
      telemetryPanel({ subject, state, preferred }, height, now, context),
      this.#showsPlan
        ? planPanel(state.todos, height, { ...context, look: planLook(subject.entry, context.look) })
        : null,
    ].filter((panel) => panel !== null);
  }

  #body({ look, width }: DrawContext, height: number): string[] {
    const rows = this.#transcript.rows(Math.max(1, width), height);
    if (rows?.length) return rows;
    if (isQueued(this.#subject.entry.state)) return [look.paint.dim("Not started yet.")];
    if (rows) return [look.paint.dim(isLive(this.#subject) ? "No output yet." : "No output.")];
    if (this.#window.missing) return [look.paint.dim("No display.txt to read.")];
    return [look.paint.dim(`Reading${look.marks.ellipsis}`)];
  }

  #pollDisplay(): void {
    const { pollMs } = this.#subject.entry.machine;
    const pause = !isLive(this.#subject) ? pollMs * 5 : pollMs <= NEAR_POLL_MS ? pollMs / 4 : pollMs / 2;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#pollDisplay(), pause);
    if (!this.#subject.gone) this.#window.poll();
  }

  /** Scrolls, if that is what the key is for. */
  #move(key: Key): boolean {
    const transcript = this.#transcript;
    const rows = rowsMoved(key, transcript.pageRows, WHEEL_ROWS);
    if (rows === 0) return false;
    if (rows === -Infinity) transcript.toStart();
    else if (rows === Infinity) transcript.follow();
    else transcript.scroll(rows);
    this.#search.stop();
    return true;
  }

  /** Left and right are swallowed, so that a slip while typing does not leave the run. */
  #moveWhileTyping(key: Key): boolean {
    return this.#move(key) || key === "left" || key === "right";
  }

  async #toggleMarkdown(): Promise<void> {
    this.#markdown = !this.#markdown;
    this.#markdownProblem = null;
    this.#transcript.proseStyle = plainProse;
    if (!this.#markdown) return;
    try {
      const { markdownProse } = await import("./markdown.ts");
      if (this.#markdown) this.#transcript.proseStyle = markdownProse;
    } catch (error) {
      this.#markdownProblem = `cannot show markdown: ${describeError(error)}`;
    }
    this.#redraw();
  }
}

/** Reads which metrics the project lists first. A remote run has none, since its path means nothing here. */
function preferredMetrics({ machine }: RunEntry, dir: string | null): readonly string[] {
  return machine.remote === null && dir?.startsWith("/") ? readProjectConfig(dir).metrics ?? [] : [];
}
