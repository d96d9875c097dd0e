// Edits to JSON text that move no other character. jsonc-parser's `modify` lays out the neighbouring lines afresh and
// takes comments away with a removed value, so an edit of its could not be undone exactly.
import { createScanner, type Node } from "jsonc-parser";

/** The value of a key. Of duplicates the last counts, as it does for `JSON.parse`. */
export function findMember(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

export function withReplaced(text: string, node: Node, value: unknown): string {
  return splice(text, node.offset, endOffset(node), JSON.stringify(value));
}

/** Adds a value at the end of a list, or under `key` at the end of an object, laid out like what is around it. */
export function withAppended(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1);
  const closer = endOffset(container) - 1;
  const at = text.slice(0, closer).trimEnd().length;
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const spansLines = text.slice(container.offset, closer).includes("\n");
  const isInline = !spansLines && (last !== undefined || (container.parent !== undefined && !/\n./.test(text)));
  const newLine = lineEnd + (last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + step);
  const label = key === undefined ? "" : `${JSON.stringify(key)}:${isInline ? "" : " "}`;
  const item = isInline
    ? label + JSON.stringify(value)
    : `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", newLine);
  if (!last) return splice(text, at, at, isInline || spansLines ? item : item + lineEnd + outer);
  if (commaAfter(text, last) !== null) return splice(text, at, at, `${item},`);
  return splice(splice(text, at, at, item), endOffset(last), endOffset(last), ",");
}

/** Takes a value, with its key if it has one, out of its list or object. Comments around it stay. */
export function withRemoved(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const container = node.parent!;
  if (container.children!.length === 1 && !hasComment(text, container)) {
    return splice(text, container.offset + 1, endOffset(container) - 1, "");
  }
  const ownComma = commaAfter(text, node);
  let edited = ownComma === null ? text : splice(text, ownComma, ownComma + 1, "");
  // The line break before it may be what ends a `//` comment.
  const endsLine = /^[ \t]*[\r\n]/.test(edited.slice(endOffset(node)));
  const from = endsLine || !startsLine(text, node.offset) ? text.slice(0, node.offset).trimEnd().length : node.offset;
  edited = splice(edited, from, endOffset(node), "");
  const previous = container.children![container.children!.indexOf(node) - 1];
  const spareComma = ownComma === null && previous ? commaAfter(text, previous) : null;
  return spareComma === null ? edited : splice(edited, spareComma, spareComma + 1, "");
}

export function hasComment(text: string, node: Node): boolean {
  const scanner = createScanner(text, false);
  for (scanner.setPosition(node.offset); scanner.getPosition() < endOffset(node);) {
    scanner.scan();
    if (text[scanner.getTokenOffset()] === "/") return true;
  }
  return false;
}

function commaAfter(text: string, node: Node): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))![0];
}

function startsLine(text: string, offset: number): boolean {
  return text[offset - indentAt(text, offset).length - 1] === "\n";
}

function endOffset({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
