import { sanitiseLine } from "../../base/text/sanitise.ts";
import { terminalSize } from "../../base/os/stdio.ts";
import { sliceColumns } from "../../base/text/width.ts";

// Save the title; alternate screen; no cursor; no wrapping, in case a terminal measures a glyph wider than we do; mouse;
// marks around a paste.
const ENTER = "\x1b[22;2t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h\x1b[?2004h";
const LEAVE = "\x1b[0m\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b]2;\x07\x1b[23;2t";
const BEGIN_FRAME = "\x1b[?2026h";
const END_FRAME = "\x1b[?2026l";

const encoder = new TextEncoder();

/** The only code that changes the terminal's modes. It writes just the rows that differ from the last frame. */
export class Screen {
  readonly input: Pick<Deno.FsFile, "read" | "setRaw">;
  #entered = false;
  #rows: readonly string[] = [];
  #title = "";

  constructor() {
    // Under xargs, say, stdin is not the keyboard.
    this.input = Deno.stdin.isTerminal() ? Deno.stdin : Deno.openSync("/dev/tty");
  }

  get size(): { width: number; height: number } {
    const size = terminalSize();
    return { width: size?.columns || 80, height: size?.rows || 24 };
  }

  enter(): void {
    this.invalidate();
    if (this.#entered) return;
    this.input.setRaw(true);
    this.#entered = true;
    write(ENTER);
  }

  /** Restores the terminal. Safe to call twice, and on a terminal that has gone away. */
  leave(): void {
    if (!this.#entered) return;
    this.#entered = false;
    for (const undo of [() => write(LEAVE), () => this.input.setRaw(false)]) {
      try {
        undo();
      } catch {
        // There is no terminal left to restore.
      }
    }
  }

  ring(): void {
    if (this.#entered) write("\x07");
  }

  /** Makes the next frame a whole one. */
  invalidate(): void {
    this.#rows = [];
    this.#title = "";
  }

  draw(rows: readonly string[], title: string): void {
    if (!this.#entered) return;
    const { width, height } = this.size;
    const frame = Array.from({ length: height }, (_, at) => rows[at] ?? "");
    let output = title === this.#title ? "" : `\x1b]2;${sanitiseLine(title)}\x07`;
    for (const [at, row] of frame.entries()) {
      if (row !== this.#rows[at]) output += `\x1b[${at + 1}H\x1b[2K${sliceColumns(row, width)}`;
    }
    this.#rows = frame;
    this.#title = title;
    if (output !== "") write(BEGIN_FRAME + output + END_FRAME);
  }
}

/** Writes synchronously, so that no frame can land after the screen has been left. */
function write(text: string): void {
  const bytes = encoder.encode(text);
  for (let at = 0; at < bytes.length;) {
    try {
      at += Deno.stdout.writeSync(bytes.subarray(at));
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
