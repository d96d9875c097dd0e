// What is looked for, as the one expression that decides and as the patterns that sift for it.
import type { AST } from "@eslint-community/regexpp";
import { quoted, UserError } from "../../base/os/errors.ts";
import { ANY_LINE, patternFor } from "../../monitor/sift/sieve.ts";

const MAX_LENGTH = 1000;
const MAX_PATTERNS = 40;

export interface TextQuery {
  expression: RegExp;
  patterns: string[];
}

export async function textQuery(text: string, isRegex: boolean): Promise<TextQuery> {
  if (text === "") throw new UserError("the text to search for is empty.");
  if (text.length > MAX_LENGTH) throw new UserError("the text to search for is longer than 1,000 characters.");
  if (text.includes("\n")) throw new UserError("search goes line by line, so the text cannot hold a line break.");
  if (!isRegex) {
    const forms = unicodeForms(text);
    return { expression: new RegExp(forms.map(RegExp.escape).join("|"), "iu"), patterns: forms.map(patternFor) };
  }
  let expression;
  try {
    expression = new RegExp(text, "iu");
  } catch (error) {
    const cause = (error as Error).message.replace(/^.*: /s, "").toLowerCase();
    throw new UserError(`${quoted(text)} is not a JavaScript regular expression: ${cause}.`);
  }
  const { RegExpParser } = await import("@eslint-community/regexpp");
  const needed = oneOfAll(new RegExpParser().parsePattern(text, 0, text.length, { unicode: true }).alternatives);
  return { expression, patterns: needed && needed.length <= MAX_PATTERNS ? needed.map(patternFor) : [ANY_LINE] };
}

/** A Mac may spell an accented letter as two characters. */
export function unicodeForms(text: string): string[] {
  return [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])];
}

/** Texts of which every match holds at least one; null if there are none. */
function oneOfAll(alternatives: readonly AST.Alternative[]): string[] | null {
  const each = alternatives.map(neededBy);
  return each.includes(null) ? null : (each as string[][]).flat();
}

function neededBy({ elements }: AST.Alternative): string[] | null {
  const choices: string[][] = [];
  let run = "";
  for (const element of elements) {
    run = element.type === "Character" ? run + String.fromCodePoint(element.value) : "";
    const inner = element.type === "Quantifier" && element.min > 0 ? element.element : element;
    const needed = run
      ? [run]
      : inner.type === "Group" || inner.type === "CapturingGroup"
      ? oneOfAll(inner.alternatives)
      : null;
    if (needed) choices.push(needed);
  }
  const shortest = (texts: string[]): number => Math.min(...texts.map(({ length }) => length));
  return choices.sort((a, b) => shortest(b) - shortest(a))[0] ?? null;
}
