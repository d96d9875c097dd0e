import { detailLines, type LoggedRequest } from "../../model/state/requests.ts";
import type { DrawContext } from "./layout.ts";

/** Everything that a request asks, uncut and left for the terminal to wrap, with the command that answers it. */
export function requestCard(request: LoggedRequest, command: string, { look: { marks, paint } }: DrawContext): string {
  const side = paint.warn(marks.side);
  const heading = `${marks.wait} ${request.kind === "input" ? "question" : "permission request"} ${request.id}`;
  return [
    `${side} ${paint.warn(heading)}`,
    ...detailLines(request).map((line) => `${side}   ${line}`),
    `${side} ${paint.accent(command)}${request.kind === "input" ? "" : paint.dim("  (or deny)")}`,
    "",
  ].join("\n");
}
