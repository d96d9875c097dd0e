/** What a terminal makes of some output, cell by cell. */
import xterm from "@xterm/headless";

/** `#rrggbb`, a palette index, or null for the terminal's default. */
export type CellColour = string | number | null;

export interface Cell {
  text: string;
  colour: CellColour;
  backdrop: CellColour;
  bold: boolean;
  faint: boolean;
  inverse: boolean;
}

/** Rows of cells, without the blank rows at either end. */
export async function cellsOf(output: string, columns: number): Promise<Cell[][]> {
  const terminal = new xterm.Terminal({ cols: columns, rows: 400, convertEol: true, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(output, resolve));
  const rows = Array.from({ length: terminal.rows }, (_, y) =>
    Array.from({ length: columns }, (_, x): Cell => {
      const cell = terminal.buffer.active.getLine(y)!.getCell(x)!;
      return {
        text: cell.getChars().trim(),
        colour: cell.isFgDefault() ? null : colourOf(cell.getFgColor(), cell.isFgRGB()),
        backdrop: cell.isBgDefault() ? null : colourOf(cell.getBgColor(), cell.isBgRGB()),
        bold: Boolean(cell.isBold()),
        faint: Boolean(cell.isDim()),
        inverse: Boolean(cell.isInverse()),
      };
    }));
  terminal.dispose();
  const used = (row: Cell[]): boolean => row.some(({ text }) => text);
  return rows.slice(rows.findIndex(used), rows.findLastIndex(used) + 1);
}

function colourOf(value: number, isRgb: boolean): CellColour {
  return isRgb ? `#${value.toString(16).padStart(6, "0")}` : value;
}
