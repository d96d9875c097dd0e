import type { DrawContext } from "../../cards/layout.ts";
import { detailLines, type LoggedRequest } from "../../../model/state/requests.ts";
import { sliceColumns } from "../../../base/text/width.ts";

/** More characters than any row holds, so that a huge line is not measured again for each of its rows. */
const LOOK_AHEAD = 1024;

const laidOut = new WeakMap<LoggedRequest, { width: number; rows: string[] }>();

export function requestTitle({ kind, id }: Pick<LoggedRequest, "kind" | "id">): string {
  return `${kind === "input" ? "question" : "permission request"} ${id}`;
}

/** Every character of a request. A row that only continues a long line has a side mark of its own. */
export function requestRows(request: LoggedRequest, { look, width }: DrawContext): string[] {
  if (laidOut.get(request)?.width !== width) {
    const [first, next] = [look.marks.side, look.capabilities.unicode ? "┆" : ":"].map((mark) => look.paint.warn(mark));
    const rows = detailLines(request).flatMap((line) =>
      broken(line, Math.max(2, width - 2)).map((piece, at) => `${at === 0 ? first : next} ${piece}`)
    );
    laidOut.set(request, { width, rows });
  }
  return laidOut.get(request)!.rows;
}

/** Unlike `wrap`, this keeps all spaces, since they matter in a command or an edit. */
export function broken(line: string, columns: number): string[] {
  const pieces: string[] = [];
  for (let at = 0; at < line.length;) {
    let piece = sliceColumns(line.slice(at, at + LOOK_AHEAD), columns) || String.fromCodePoint(line.codePointAt(at)!);
    const space = piece.lastIndexOf(" ");
    if (at + piece.length < line.length && space > piece.length / 2) piece = piece.slice(0, space + 1);
    pieces.push(piece);
    at += piece.length;
  }
  return pieces.length === 0 ? [""] : pieces;
}
