/** A terminal emulator in memory, for checking what bytes look like once they are on a screen. */
import xterm from "@xterm/headless";

export class Screen {
  #terminal: InstanceType<typeof xterm.Terminal>;

  constructor(columns = 80, rows = 24) {
    // `convertEol` does the work of a tty, which turns each newline into CR LF.
    const options = { cols: columns, rows, scrollback: 10_000, convertEol: true, allowProposedApi: true };
    this.#terminal = new xterm.Terminal(options);
  }

  get size(): { columns: number; rows: number } {
    return { columns: this.#terminal.cols, rows: this.#terminal.rows };
  }

  write(output: string | Uint8Array): Promise<void> {
    return new Promise((resolve) => this.#terminal.write(output, resolve));
  }

  resize(columns: number, rows: number): void {
    this.#terminal.resize(columns, rows);
  }

  /** The rows now on screen. */
  visible(): string[] {
    return this.#rows().slice(this.#terminal.buffer.active.baseY).map(({ text }) => text.trimEnd());
  }

  /** Scrollback and screen, with the rows that the terminal wrapped joined again and trailing blank ones dropped. */
  lines(): string[] {
    const text = this.#rows().map(({ text, wrapped }, at) => wrapped || at === 0 ? text : `\n${text}`).join("");
    return text.trimEnd().split("\n").map((line) => line.trimEnd());
  }

  /** How many rows exist only because a line was too wide. */
  wrappedRows(): number {
    return this.#rows().filter(({ wrapped }) => wrapped).length;
  }

  /** The style of the first cell of `text` where it first appears. `colour` is a palette index or an RGB number. */
  styleOf(text: string): { colour: number | null; dim: boolean; bold: boolean } {
    const buffer = this.#terminal.buffer.active;
    for (let y = 0; y < buffer.length; y++) {
      const line = buffer.getLine(y)!;
      for (let x = 0; x < line.length; x++) {
        const cell = line.getCell(x)!;
        if (cell.getWidth() === 0 || !line.translateToString(true, x).startsWith(text)) continue;
        return { colour: cell.isFgDefault() ? null : cell.getFgColor(), dim: !!cell.isDim(), bold: !!cell.isBold() };
      }
    }
    throw new Error(`"${text}" is not on this screen:\n${this.lines().join("\n")}`);
  }

  #rows(): { text: string; wrapped: boolean }[] {
    const buffer = this.#terminal.buffer.active;
    return Array.from({ length: buffer.length }, (_, y) => {
      const line = buffer.getLine(y)!;
      return { text: line.translateToString(true), wrapped: line.isWrapped };
    });
  }

  [Symbol.dispose](): void {
    this.#terminal.dispose();
  }
}

/** `using screen = await screenOf(output, 40)` */
export async function screenOf(output: string | Uint8Array, columns = 80, rows = 24): Promise<Screen> {
  const screen = new Screen(columns, rows);
  await screen.write(output);
  return screen;
}
