import { Lexer, type MarkedToken, type Token } from "marked";

/** The parser takes far too long over some longer text, and over a paragraph full of marks. */
const MAX_MARKDOWN = 50_000;
const MAX_LINE = 4000;
const MAX_MARKS = 500;
const MAX_DEPTH = 8;

export type Inline = { style: "text" | "code"; text: string } | { style: "strong" | "em"; parts: Inline[] };

/** All that an agent's Markdown may become. Links, images and HTML are not among it, and stay as they were written. */
export type Block =
  | { shape: "paragraph" | "heading"; parts: Inline[] }
  | { shape: "code"; text: string }
  | { shape: "quote"; blocks: Block[] }
  | { shape: "list"; start: number | null; items: Block[][] }
  | { shape: "table"; rows: Inline[][][]; source: string };

export function parseProse(text: string): Block[] {
  try {
    if (isParsable(text)) {
      return readBlocks(Lexer.lex(text), 0);
    }
  } catch {
    // Nested too deeply.
  }
  return [asWritten(text)];
}

function isParsable(text: string): boolean {
  return text.length <= MAX_MARKDOWN && text.split("\n").every(({ length }) => length <= MAX_LINE) &&
    text.split("\n\n").every((paragraph) => paragraph.split(/[*_]/).length <= MAX_MARKS);
}

function asWritten(text: string): Block {
  return { shape: "paragraph", parts: [{ style: "text", text: text.trim() }] };
}

function readBlocks(tokens: Token[], depth: number): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block | [] => {
    if (token.type === "space") return [];
    if (depth >= MAX_DEPTH) return asWritten(token.raw);
    switch (token.type) {
      case "paragraph":
      case "text":
      case "heading":
        return {
          shape: token.type === "heading" ? "heading" : "paragraph",
          parts: readInline(token.tokens ?? [token]),
        };
      case "code":
        return { shape: "code", text: token.text };
      case "blockquote":
        return { shape: "quote", blocks: readBlocks(token.tokens, depth + 1) };
      case "list": {
        const items = token.items.map((item) => readItem(item.tokens, depth + 1));
        return { shape: "list", start: token.ordered ? Number(token.start) : null, items };
      }
      case "table": {
        const rows = [token.header, ...token.rows].map((row) => row.map((cell) => readInline(cell.tokens)));
        return { shape: "table", rows, source: token.raw.trimEnd() };
      }
      default:
        return asWritten(token.raw);
    }
  });
}

/** A task's box is a token of its own, which belongs on the line that follows. */
function readItem(tokens: Token[], depth: number): Block[] {
  const box = tokens[0]?.type === "checkbox" ? tokens[0].raw : "";
  const blocks = readBlocks(tokens.slice(box ? 1 : 0), depth);
  if (box && blocks[0]?.shape === "paragraph") blocks[0].parts.unshift({ style: "text", text: box });
  return blocks;
}

function readInline(tokens: Token[]): Inline[] {
  const parts: Inline[] = [];
  for (const token of tokens as MarkedToken[]) {
    const last = parts.at(-1);
    const text = token.type === "escape" ? token.text : token.type === "br" ? "\n" : token.raw;
    if (token.type === "strong" || token.type === "em") {
      parts.push({ style: token.type, parts: readInline(token.tokens) });
    } else if (token.type === "codespan") parts.push({ style: "code", text: token.text });
    else if (last?.style === "text") last.text += text;
    else parts.push({ style: "text", text });
  }
  return parts;
}
