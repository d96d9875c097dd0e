import { displayWidth, padEnd, truncateColumns } from "../../../base/text/width.ts";
import type { PaneContext } from "../../cards/context.ts";

const GAP = 2;

/** Painted parts joined by the separator. A part that does not fit is left out whole, so the first matter most. */
export function fitting(parts: readonly string[], room: number, separator: string): string {
  let row = "";
  for (const part of parts) {
    const longer = row === "" ? part : row + separator + part;
    if (part !== "" && displayWidth(longer) <= room) row = longer;
  }
  return row;
}

/** One row with `left` at its start and, at its end, the first of `rights` that there is room for. */
export function sides(left: string, rights: readonly string[], { width, look }: PaneContext): string {
  const right = rights.find((text) => displayWidth(left) + GAP + displayWidth(text) <= width);
  return right ? padEnd(left, width - displayWidth(right)) + right : truncateColumns(left, width, look.marks.ellipsis);
}

export function separatorOf({ look }: PaneContext): string {
  return ` ${look.paint.dim(look.marks.separator)} `;
}
