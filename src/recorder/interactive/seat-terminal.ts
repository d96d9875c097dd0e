import { recordPath } from "../../store/record/layout.ts";
import { shellWord } from "../../base/os/programs.ts";
import { TerminalAnnouncements } from "../../agents/interactive/program-status.ts";
import type { TmuxPane } from "./saved-state.ts";
import { captureScreen } from "./window.ts";
import { readHeartbeat } from "../../store/record/status-files.ts";
import { tmux } from "./tmux-client.ts";
import { fileInfo, removeQuietly } from "../../base/os/files.ts";

/** The size of a window that nobody is attached to, unless the user has set one. */
export const DETACHED_SIZE = "120x40";
export const TMUX_DEFAULT_SIZE = "80x24";
const SCREEN_EVERY_MS = 1000;
const SIZE_EVERY_MS = 5000;

/** Makes a record's pipe, and gives the tmux command that copies a pane's output into it. Null if it cannot be made. */
export async function pipeOutput(dir: string, target: string): Promise<string[] | null> {
  const path = recordPath(dir, "terminalPipe");
  const made = await new Deno.Command("mkfifo", { args: ["-m", "600", path] }).output().catch(() => null);
  return made?.success
    ? ["pipe-pane", "-O", "-t", target, `exec cat >${shellWord(path)}`.replace(/[#%]/g, "$&$&")]
    : null;
}

/** A seat's terminal, as its sidecar sees it: what the program announces, and on request its screen. */
export class SeatTerminal {
  readonly announcements = new TerminalAnnouncements();
  readonly #pane: TmuxPane;
  #screen: string | null = null;
  #hasChanged = true;
  #isPiped = false;
  #capturedAt = -Infinity;
  #sizedAt = performance.now();

  constructor(dir: string, pane: TmuxPane) {
    this.#pane = pane;
    this.#listen(dir).catch(() => {}).finally(() => {
      // Someone may have piped the pane elsewhere, and what was last announced then goes stale.
      this.announcements.title = this.announcements.status = null;
      this.#isPiped = false;
    });
  }

  /** The screen, captured again only if it may have changed. `fresh` skips the pause between captures. */
  async screen(fresh: boolean): Promise<string | null> {
    const isDue = fresh || performance.now() - this.#capturedAt >= SCREEN_EVERY_MS;
    if (!isDue || (this.#isPiped && !this.#hasChanged)) return this.#screen;
    this.#hasChanged = false;
    this.#capturedAt = performance.now();
    return this.#screen = await captureScreen(this.#pane);
  }

  /** Gives the window its usual size again, now and then, once a client with another has left. */
  async restoreSize(): Promise<void> {
    if (performance.now() - this.#sizedAt < SIZE_EVERY_MS) return;
    this.#sizedAt = performance.now();
    const { socket, id } = this.#pane;
    const format = "#{session_attached} #{window-size} #{window_width}x#{window_height} #{default-size}";
    const [attached, mode, size, usual] = (await tmux(socket, ["display-message", "-p", "-t", id, format])).text.split(
      " ",
    );
    const wanted = usual === TMUX_DEFAULT_SIZE ? DETACHED_SIZE : usual;
    const [, columns, rows] = /^(\d+)x(\d+)$/.exec(wanted ?? "") ?? [];
    if (attached !== "0" || mode === "manual" || size === wanted || !columns || !rows) return;
    await tmux(socket, ["resize-window", "-t", id, "-x", columns, "-y", rows], [
      "set-option",
      "-wu",
      "-t",
      id,
      "window-size",
    ]);
  }

  async #listen(dir: string): Promise<void> {
    const path = recordPath(dir, "terminalPipe");
    // The first sidecar finds the pipe that was made with the window, and so misses nothing.
    const isFirst = readHeartbeat(dir)?.beat.stand_in?.minder?.pid === Deno.pid;
    if (!isFirst && fileInfo(path)) {
      // An earlier sidecar died before it took the pipe. Its writer has gone too, or is let go by this.
      Deno.openSync(path, { read: true, write: true }).close();
      removeQuietly(path);
    }
    const command = fileInfo(path) ? null : await pipeOutput(dir, this.#pane.id);
    if (command) await tmux(this.#pane.socket, command);
    const pipe = await Deno.open(path);
    removeQuietly(path);
    this.#isPiped = true;
    for await (const text of pipe.readable.pipeThrough(new TextDecoderStream())) {
      this.#hasChanged = true;
      this.announcements.push(text);
    }
  }
}
