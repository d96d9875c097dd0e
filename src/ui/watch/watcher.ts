import type { Overview, RunEntry } from "../../monitor/entry.ts";
import { explain } from "../../actions/explain.ts";
import type { BoardMonitor } from "../../monitor/board-monitor.ts";
import { SIGNAL_EXITS } from "../../base/os/programs.ts";
import { Timer } from "../../base/os/time.ts";
import { Bell } from "./bell.ts";
import { DiffView } from "./diff/diff-view.ts";
import { DIFF_KEY } from "./diff/hints.ts";
import { listView } from "./list-view.ts";
import { windowTitle } from "./heading.ts";
import { isTyped, type Key, KeyDecoder } from "./keys.ts";
import { entryFor, initialModel, type Model, selected, type Settings } from "./model.ts";
import { overlayView } from "./overlay-view.ts";
import { RunView } from "./run/run-view.ts";
import { FRAME_MS } from "./decorations.ts";
import { Screen } from "./screen.ts";
import { type Wish, WISHES } from "./steer/hints.ts";
import { ScreenFeed } from "./screen-feed.ts";
import { attachToRun } from "../../actions/control/window.ts";
import { errorMessage } from "../../base/os/errors.ts";
import { attachCommand } from "../../monitor/requests.ts";
import { Steering } from "./steer/steering.ts";
import { type Effect, type Message, update } from "./update.ts";

/** Polls share a frame for this long, which grows with the board. */
const GATHER_MS = { least: 300, perMachine: 10, most: 1000 };
/** How long an escape byte waits for the rest of a key. */
const ESCAPE_MS = 40;
/** A paste whose end has not come after this much silence is taken to be over. */
const PASTE_MS = 3000;
/** Keeps the clocks moving when no poll comes back. */
const TICK_MS = 1200;
const TERMINAL_KEYS: readonly Key[] = ["ctrl+c", "ctrl+z", "ctrl+l"];

export interface WatcherOptions extends Settings {
  /** The key of a run to open as soon as the first poll is in. */
  open?: string;
  /** Called after each machine's every poll. */
  onPoll?: (overview: Overview) => void;
}

/** Runs the full-screen app and closes the survey. However it ends, the terminal is restored first. */
export async function runWatcher(survey: BoardMonitor, options: WatcherOptions): Promise<number> {
  try {
    return await new Watcher(survey, options).run();
  } finally {
    await survey.close();
  }
}

/** Turns the world into messages, and the model into frames and effects. */
class Watcher {
  readonly #survey: BoardMonitor;
  readonly #screen = new Screen();
  readonly #bell = new Bell();
  readonly #steering = new Steering(
    () => this.#redraw(),
    () => this.#ended || this.#survey.refresh(),
    (key) => entryFor(this.#model, key),
  );
  readonly #screenFeed = new ScreenFeed(() => {
    const { overlay } = this.#model;
    return overlay?.kind === "screen" && !this.#ended && !this.#attached
      ? { key: overlay.key, entry: this.#subject() }
      : null;
  }, (key, peek) => this.#send({ kind: "peeked", key, peek }));
  readonly #ending = Promise.withResolvers<number>();
  readonly #timers = { frame: new Timer(), tick: new Timer(), escape: new Timer(), polls: new Timer() };
  readonly #onPoll: WatcherOptions["onPoll"];
  #model: Model;
  #toOpen: string | undefined;
  #run: { key: string; view: RunView } | null = null;
  /** Lies over the list or a run, and under an overlay. */
  #diff: DiffView | null = null;
  #pastingUntil = 0;
  #explaining = false;
  /** Set while an agent's window has the terminal. */
  #attached: Promise<void> | null = null;
  #ended = false;

  constructor(survey: BoardMonitor, { open, onPoll, ...settings }: WatcherOptions) {
    this.#survey = survey;
    this.#toOpen = open;
    this.#onPoll = onPoll;
    this.#model = initialModel(settings, Date.now());
  }

  async run(): Promise<number> {
    const signals: [Deno.Signal, () => void][] = [
      ["SIGWINCH", () => this.#perform("repaint")],
      ["SIGTSTP", () => this.#stop()],
      ["SIGCONT", () => this.#perform("repaint")],
    ];
    for (const [name, code] of Object.entries(SIGNAL_EXITS)) {
      // Ctrl-C at an ssh that is still connecting is meant for that.
      signals.push([name as Deno.Signal, () => name === "SIGINT" && this.#attached ? undefined : this.#end(code)]);
    }
    // An error in any timer, signal handler or background read ends the app through the same door as `q`.
    const fail = (event: Event): void => {
      event.preventDefault();
      this.#ending.reject(event instanceof ErrorEvent ? event.error : (event as PromiseRejectionEvent).reason);
    };
    const failures = ["error", "unhandledrejection"];
    for (const name of failures) addEventListener(name, fail);
    for (const [name, handler] of signals) Deno.addSignalListener(name, handler);
    try {
      this.#screen.enter();
      // A board has rows before any machine answers.
      if (this.#model.machines?.length) this.#send({ kind: "polled", overview: this.#survey.overview });
      this.#draw();
      this.#readKeys();
      this.#survey.start(() => this.#pollCameIn());
      return await this.#ending.promise;
    } finally {
      this.#ended = true;
      this.#screen.leave();
      for (const timer of Object.values(this.#timers)) timer.cancel();
      for (const [name, handler] of signals) Deno.removeSignalListener(name, handler);
      for (const name of failures) removeEventListener(name, fail);
      this.#run?.view.close();
      this.#screenFeed.close();
    }
  }

  #end(code: number): void {
    this.#ended = true;
    this.#ending.resolve(code);
  }

  async #readKeys(): Promise<void> {
    const decoder = new KeyDecoder();
    const buffer = new Uint8Array(4096);
    while (!this.#ended) {
      const count = await this.#screen.input.read(buffer).catch(() => null);
      if (count === null) return this.#end(SIGNAL_EXITS.SIGHUP);
      const keys = decoder.push(buffer.subarray(0, count));
      for (const key of keys) if (!this.#attached) this.#received(key, keys.length === 1);
      // A read of ours would take keys from the agent's window.
      await this.#attached;
      if (!this.#ended) {
        this.#timers.escape.start(ESCAPE_MS, () => decoder.flush().forEach((key) => this.#received(key, true)));
      }
    }
  }

  /** Routes a key to a dialog or a view. What is pasted is only ever text for a prompt, never a command. */
  #received(key: Key, alone: boolean): void {
    const now = Date.now();
    const isPasted = key === "pastestart" || now < this.#pastingUntil;
    if (isPasted) this.#pastingUntil = key === "pasteend" ? 0 : now + PASTE_MS;
    if (isPasted && !isTyped(key) && key !== "enter" && key !== "tab") return;
    if (this.#steering.takes(key, now) && !TERMINAL_KEYS.includes(key)) {
      return this.#steering.key({ key, alone: alone && !isPasted, now });
    }
    if (isPasted && !(isTyped(key) && this.#isTyping())) return;
    this.#steering.dismiss(now);
    this.#pressed(key);
  }

  #isTyping(): boolean {
    return this.#run ? this.#run.view.isTyping : this.#model.typing;
  }

  /** The run that the screen is about. */
  #subject(): RunEntry | null {
    const { overlay, opened } = this.#model;
    if (overlay?.kind === "help") return null;
    const key = overlay?.key ?? this.#diff?.entry.key ?? opened;
    return key === null ? selected(this.#model) : entryFor(this.#model, key);
  }

  #pressed(key: Key): void {
    const wish = this.#isTyping() ? undefined : WISHES.get(key);
    const closesPeek = wish === "peek" && this.#model.overlay?.kind === "screen";
    const steered = wish && !closesPeek && this.#subject();
    if (steered) return this.#steer(steered, wish);
    const isOurs = this.#model.overlay !== null || TERMINAL_KEYS.includes(key);
    if (!isOurs && this.#tookForDiff(key)) return this.#redraw();
    const answer = isOurs || this.#diff ? "unhandled" : this.#run?.view.key(key) ?? "unhandled";
    if (answer === "handled") this.#redraw();
    else this.#send(answer === "back" ? { kind: "open", key: null } : { kind: "key", key });
    const { overlay } = this.#model;
    if (overlay?.kind === "explanation" && overlay.explanation === "pending") this.#explain();
  }

  #steer(entry: RunEntry, wish: Wish): void {
    if (wish !== "peek" && wish !== "attach") return this.#steering.open(entry, wish);
    if (!this.#steering.admits(entry, wish)) return;
    if (wish === "peek") this.#send({ kind: "peek", key: entry.key });
    else this.#attached = this.#attach(entry);
  }

  /** Lends the terminal to an agent's window, and takes it back when the person leaves that. */
  async #attach(entry: RunEntry): Promise<void> {
    this.#screen.leave();
    const problem = await attachToRun(entry).then(
      (code) => code === 0 ? null : `attaching ended with status ${code}. \`${attachCommand(entry)}\` shows why.`,
      errorMessage,
    );
    this.#attached = null;
    if (this.#ended) return;
    if (problem !== null) this.#steering.reportFailure(entry, "attach", problem);
    this.#screen.enter();
    this.#survey.refresh();
    this.#perform("repaint");
  }

  /** Opens, moves or closes the diff view, and returns whether the key was for it. */
  #tookForDiff(key: Key): boolean {
    if (this.#diff) {
      const answer = this.#diff.key(key);
      if (answer === "back") this.#diff = null;
      return answer !== "unhandled";
    }
    const entry = key === DIFF_KEY && !this.#isTyping() && this.#subject();
    if (entry) this.#diff = new DiffView(entry, this.#model.look, () => this.#redraw());
    return Boolean(entry);
  }

  /** Gathers polls that arrive close together, since a frame for each would cost more than the polls. */
  #pollCameIn(): void {
    const { length } = this.#survey.machines;
    const ms = Math.min(GATHER_MS.most, Math.max(GATHER_MS.least, length * GATHER_MS.perMachine));
    if (length === 1) this.#polled();
    else if (!this.#timers.polls.running) this.#timers.polls.start(ms, () => this.#polled());
  }

  #polled(): void {
    const { overview } = this.#survey;
    this.#send({ kind: "polled", overview });
    if (this.#bell.rings(overview)) this.#screen.ring();
    this.#onPoll?.(overview);
    this.#run?.view.update(entryFor(this.#model, this.#run.key));
    this.#steering.update();
    if (this.#toOpen !== undefined) this.#send({ kind: "open", key: this.#toOpen });
    this.#toOpen = undefined;
    this.#explain();
  }

  #send(message: Message): void {
    if (this.#ended) return;
    const [model, effect] = update(this.#model, message, { ...this.#screen.size, now: Date.now() });
    this.#model = model;
    if (model.opened !== (this.#run?.key ?? null)) this.#switchRun();
    if (model.showsAll || model.filter !== "") this.#survey.unfold();
    if (effect) this.#perform(effect);
    if (message.kind !== "peeked") this.#screenFeed.wake();
    this.#redraw();
  }

  #switchRun(): void {
    const { opened, look, runLook, home } = this.#model;
    this.#run?.view.close();
    const entry = opened === null ? null : entryFor(this.#model, opened);
    this.#run = entry &&
      { key: entry.key, view: new RunView(entry, { look: runLook?.(entry) ?? look, home }, () => this.#redraw()) };
    if (opened !== null && !entry) this.#send({ kind: "open", key: null });
  }

  /** Keeps an explanation that is on screen up to date. */
  async #explain(): Promise<void> {
    const { overlay } = this.#model;
    if (overlay?.kind !== "explanation" || this.#explaining) return;
    this.#explaining = true;
    const entry = entryFor(this.#model, overlay.key);
    const explanation = entry ? await explain(entry, Date.now()) : "gone";
    this.#explaining = false;
    this.#send({ kind: "explained", key: overlay.key, explanation });
  }

  #perform(effect: Effect): void {
    switch (effect) {
      case "quit":
        return this.#end(0);
      case "refresh":
        return this.#survey.refresh();
      case "repaint":
        this.#screen.invalidate();
        return this.#send({ kind: "tick" });
      case "suspend":
        // Raw mode keeps the terminal from signalling the whole job, a wrapper script included, so we do.
        this.#screen.leave();
        return Deno.kill(0, "SIGTSTP");
    }
  }

  #stop(): void {
    this.#screen.leave();
    Deno.kill(Deno.pid, "SIGSTOP");
    if (!this.#attached) this.#screen.enter();
    this.#survey.refresh();
    this.#perform("repaint");
  }

  /** Schedules a frame, so that a burst of keys or polls costs one frame. */
  #redraw(): void {
    if (!this.#ended && !this.#timers.frame.running) this.#timers.frame.start(0, () => this.#draw());
  }

  #draw(): void {
    const model = this.#model;
    const { width, height } = this.#screen.size;
    const behind = (): string[] =>
      model.overlay
        ? overlayView(model, model.overlay, width, height)
        : this.#diff?.view(width, height) ?? this.#run?.view.view(width, height, Date.now()) ??
          listView(model, width, height);
    const rows = this.#steering.view(behind, { look: model.look, home: model.home, width }, height, Date.now());
    this.#screen.draw(rows, windowTitle(model.overview ?? { current: [], history: [] }, model.look));
    const moves = model.look.decor?.motion && !model.overlay && !this.#steering.isOpen;
    this.#timers.tick.start(moves ? FRAME_MS + 5 - Date.now() % FRAME_MS : TICK_MS, () => this.#send({ kind: "tick" }));
  }
}
