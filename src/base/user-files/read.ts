// The one reader of JSON files that people type: themes, configs, the board and the roster.
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import * as v from "valibot";
import { truncateLine } from "../text/sanitise.ts";
import { decodeStrictly } from "../json/encoding.ts";
import { tryParse } from "../json/narrow.ts";
import { describeError, didYouMean, quoted, UserError } from "../os/errors.ts";

export const MAX_USER_FILE_BYTES = 1024 * 1024;

/** What is wrong with a file. The message names the file and, where there is one, the key. */
export class FileProblem extends UserError {
  constructor(path: string, problem: string) {
    super(`${truncateLine(path, 300)}: ${problem}`);
  }
}

/** A file's text, or null when it does not exist. Links are followed, since people keep dotfiles behind them. */
export function readUserText(path: string): string | null {
  let bytes: Uint8Array;
  try {
    const { isFile, size } = Deno.statSync(path);
    if (!isFile) throw new Error("it is not a regular file");
    if (size > MAX_USER_FILE_BYTES) throw new Error(`it is larger than ${MAX_USER_FILE_BYTES / 2 ** 20} MiB`);
    bytes = Deno.readFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return null;
    throw new FileProblem(path, `cannot be read: ${describeError(error)}.`);
  }
  const text = decodeStrictly(bytes);
  if (text !== null && !text.includes("\0")) return text;
  throw new FileProblem(path, "is not UTF-8 text. Save it as UTF-8.");
}

/** A file's value, or undefined when it does not exist. Comments and trailing commas are allowed. */
export function readUserJson(path: string): unknown {
  const text = readUserText(path);
  return text === null ? undefined : parseUserJson(path, text);
}

export function parseUserJson(path: string, text: string): unknown {
  const plain = tryParse(text);
  if (plain !== undefined) return plain;
  if (text.trim() === "") throw new FileProblem(path, "is empty.");
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw new FileProblem(path, "is nested too deeply.");
  }
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split(/\r\n|\r|\n/);
  const code = printParseErrorCode(first.error);
  const what = code === "InvalidSymbol"
    ? `unexpected ${quoted(truncateLine(text.slice(first.offset, first.offset + first.length), 30))}`
    : code.replace(/(?<!^)[A-Z]/g, " $&").toLowerCase();
  const hint = /^['‘’“”]/.test(text.slice(first.offset)) ? ' JSON needs straight double quotes (").' : "";
  throw new FileProblem(
    path,
    `is not valid JSON: ${what} at line ${lines.length}, column ${lines.at(-1)!.length + 1}.${hint}`,
  );
}

/** A value that has been checked against a schema. `within` names the part of the file that it came from. */
export function checkSchema<Schema extends v.GenericSchema>(
  path: string,
  schema: Schema,
  value: unknown,
  within = "",
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true, message: describeIssue });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const key = v.getDotPath(issue);
  const subject = key === null ? within || "the file" : `${within && `${within}: `}"${truncateLine(key, 80)}"`;
  throw new FileProblem(path, `${subject} ${truncateLine(issue.message, 300)}`);
}

/** A schema for an object that refuses an array, which `v.object` would take for an object with no keys. */
export function objectSchema<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<Entries, undefined>>> {
  return v.pipe(
    v.unknown(),
    v.check((value) => !Array.isArray(value), "must be an object, not a list."),
    v.object(entries),
  );
}

/** A schema for one of a few words, whose message suggests the nearest. */
export function choiceSchema<const Words extends readonly string[]>(words: Words): v.GenericSchema<Words[number]> {
  return v.picklist(
    words,
    ({ input, received }) =>
      `must be one of ${words.join(", ")}, not ${truncateLine(received, 40)}.${
        typeof input === "string" ? didYouMean(input, words) : ""
      }`,
  );
}

const TYPE_WORDS: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  boolean: "true or false",
  Array: "a list",
  Object: "an object",
};

function describeIssue({ expected, received }: v.BaseIssue<unknown>): string {
  if (received === "undefined") return "is missing.";
  return `must be ${TYPE_WORDS[expected ?? ""] ?? expected}, not ${
    TYPE_WORDS[received] ?? truncateLine(received, 40)
  }.`;
}
