// Text from agents, drawn as elements that we choose. None of it is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { PageRow } from "../protocol.ts";

/** What is invisible, or changes how its neighbours are drawn. */
const HIDDEN = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;
/** Longer text is shown as written, since some takes the parser far too long. */
const MAX_MARKDOWN = 20_000;

/** Text on which a decision rests, with every hidden character spelt out. */
export function spelt(text: string): ComponentChildren {
  return text.split(HIDDEN).map((part, at) =>
    at % 2 ? <mark key={at}>U+{part.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}</mark> : part
  );
}

/** The server's messages are clauses, made to follow the program's name. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** A reason quotes commands between backticks. One that holds backticks of its own is left as it is. */
export function withCode(text: string): ComponentChildren {
  const parts = text.split("`");
  return parts.length === 3 ? [parts[0], <code key="" class="quoted">{parts[1]}</code>, parts[2]] : text;
}

/** Where a run is and who works on it, less whatever its title already says. */
export function placePhrase({ title, machine, project, agent }: PageRow): string {
  return [machine !== title && machine, !title.startsWith(`${project}: `) && project, agent].filter(Boolean).join(
    " · ",
  );
}

export function Markdown({ text, kind = "" }: { text: string; kind?: string }): VNode {
  const drawn = useMemo(() => {
    try {
      if (text.length <= MAX_MARKDOWN) return draw(Lexer.lex(text));
    } catch {
      // Nested too deeply.
    }
    return <p>{text}</p>;
  }, [text]);
  return <div class={`prose ${kind}`}>{drawn}</div>;
}

function draw(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(drawToken);
}

function drawToken(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{draw(token.tokens)}</p>;
    case "heading":
      return (
        <p>
          <strong>{draw(token.tokens)}</strong>
        </p>
      );
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return <token.type>{draw(token.tokens)}</token.type>;
    case "code":
      return <pre class="well">{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "text":
      return token.tokens ? draw(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "list": {
      const items = token.items.map((item, at) => <li key={at}>{draw(item.tokens)}</li>);
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <table>
          <thead>
            <tr>{token.header.map((cell, at) => <th key={at}>{draw(cell.tokens)}</th>)}</tr>
          </thead>
          <tbody>
            {token.rows.map((row, at) => (
              <tr key={at}>{row.map((cell, at) => <td key={at}>{draw(cell.tokens)}</td>)}</tr>
            ))}
          </tbody>
        </table>
      );
    case "link":
      return /^https?:\/\//i.test(token.href)
        ? (
          <a href={token.href} title={token.href} target="_blank" rel="noopener noreferrer">
            {token.text ? draw(token.tokens) : token.href}
          </a>
        )
        : token.raw;
    default:
      return token.raw;
  }
}
