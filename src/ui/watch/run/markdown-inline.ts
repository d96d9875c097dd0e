import { Lexer, type MarkedToken, type Token } from "marked";
import { sanitise } from "../../../base/text/sanitise.ts";
import { type Look, type Paint, sgr } from "../../theme/look.ts";

/** Pairing up marks takes quadratic time or worse, so text with more of them than this stays as it was written. */
const MAX_MARKS = 400;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " }));
const EMPHASIS = { strong: sgr("1"), em: sgr("3"), del: sgr("9") };

/** The markdown within a paragraph, painted. No style runs over a newline, and a link is only ever text. */
export function inlineText(source: string, base: Paint, look: Look): string {
  if ((source.match(/[*_~`[<]/g)?.length ?? 0) > MAX_MARKS) return leaf(source, base);
  return painted(Lexer.lexInline(source, { gfm: true }), base, look);
}

function painted(tokens: readonly Token[], paint: Paint, look: Look): string {
  return tokens.map((token) => paintedToken(token as MarkedToken, paint, look)).join("");
}

function paintedToken(token: MarkedToken, paint: Paint, look: Look): string {
  const hasStyles = look.capabilities.depth !== "none";
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      // Struck-out words would read as meant if nothing showed the stroke.
      if (!hasStyles) return token.type === "del" ? leaf(token.raw, paint) : painted(token.tokens, paint, look);
      return painted(token.tokens, (text) => EMPHASIS[token.type](paint(text)), look);
    case "codespan":
      return leaf(hasStyles ? token.text : token.raw, look.paint.accent);
    case "link":
    case "image": {
      if (token.href === token.text || token.href === `mailto:${token.text}`) {
        return leaf(token.text, look.paint.accent);
      }
      return painted(token.tokens, paint, look) + leaf(` (${token.href})`, look.paint.dim);
    }
    case "br":
      return "\n";
    case "escape":
      return leaf(token.text, paint);
    case "text":
      return leaf(decodeEntities(token.raw), paint);
    default:
      return leaf(token.raw, paint);
  }
}

/** Cleans and paints text. Cleaning comes last, because an entity such as `&#27;` decodes to a control character. */
function leaf(text: string, paint: Paint): string {
  return sanitise(text).replaceAll("\t", " ").split("\n").map((line) => paint(line)).join("\n");
}

function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi, (whole, code?: string, name?: string) => {
    if (name !== undefined) return ENTITIES.get(name) ?? whole;
    const point = Number(`0${code}`);
    return point >= 0x20 && point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}
