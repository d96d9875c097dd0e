import { asArray, asId, asObject, asString, compactJson, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { toolName } from "../narrator/short-text.ts";
import { ClippedText, MAX_KEPT } from "./clipped-text.ts";

/** What a call or a prompt counts for even when it is empty, so that their number is bounded too. */
const OVERHEAD = 256;
const MAX_NAMES = 4;
const MAX_DEPTH = 16;
const TEXT_KEYS = ["content", "output", "text", "message", "error", "errorMessage", "file", "result"];

/** A tool call, as its events give it. */
export interface FullCall {
  /** Its activity line has one of these. An agent may rename a call, or give at first only its kind. */
  names: string[];
  /** More words that its line may be made of, which are not part of its input. */
  title: string;
  input: ClippedText;
  /** Null while the events have given none, not even an empty one. */
  output: ClippedText | null;
  /** Its place among the calls that have ended. */
  ended: number | null;
}

export interface CallNews {
  name?: unknown;
  title?: string;
  input?: unknown;
  /** Takes the place of any earlier output, unless it is empty. */
  output?: string;
  moreOutput?: string;
  ends?: boolean;
}

/** Collects what activity lines shorten or leave out: prompts, and the input and output of tools. */
export class FullText {
  readonly calls: FullCall[] = [];
  readonly prompts: string[] = [];
  /** About how many characters are held. */
  size = 0;
  readonly #byId = new Map<string | null, FullCall>();
  #endings = 0;
  #launchedAt = 0;

  prompt(text: unknown): void {
    if (typeof text !== "string" || text === this.prompts.at(-1)) return;
    this.prompts.push(text);
    this.size += text.length + OVERHEAD;
  }

  /** News that may begin a call. Some agents use the id of one that has ended again. */
  begin(id: unknown, news: CallNews): void {
    if ((this.#byId.get(asId(id))?.ended ?? null) !== null || !this.has(id)) {
      const call = { names: [], title: "", input: new ClippedText(), output: null, ended: null };
      this.#byId.set(asId(id), call);
      this.calls.push(call);
      this.size += OVERHEAD;
    }
    this.update(id, news);
  }

  has(id: unknown): boolean {
    return this.#byId.has(asId(id));
  }

  hasOutput(id: unknown): boolean {
    return Boolean(this.#byId.get(asId(id))?.output);
  }

  /** News of a call that has begun. */
  update(id: unknown, { name, title, input, output, moreOutput, ends }: CallNews): void {
    const call = this.#byId.get(asId(id));
    if (!call) return;
    this.size -= sizeOf(call);
    if (typeof name === "string" && call.names.length < MAX_NAMES) {
      call.names = [...new Set([...call.names, toolName(name)])];
    }
    if (title && call.title.length < MAX_KEPT && !call.title.includes(title)) {
      call.title = title.includes(call.title) ? title : `${call.title}\n${title}`;
    }
    if (input !== undefined && input !== null) call.input = new ClippedText(inputText(input));
    if (output || (output === "" && !call.output)) call.output = new ClippedText(output);
    if (moreOutput) (call.output ??= new ClippedText()).add(moreOutput);
    if (ends) call.ended ??= this.#endings++;
    this.size += sizeOf(call);
  }

  /** The agent has been started, perhaps not for the first time. */
  launched(): void {
    this.#launchedAt = this.calls.length;
  }

  /** The calls since the launch were a replay of an earlier conversation, which no activity line tells. */
  forgetReplay(): void {
    for (const call of this.calls.splice(this.#launchedAt)) this.size -= sizeOf(call) + OVERHEAD;
    this.#byId.clear();
  }
}

function sizeOf({ title, input, output }: FullCall): number {
  return title.length + input.kept + (output?.kept ?? 0);
}

/** A field to a line, with text as it was written. A single text needs no name. */
function inputText(input: unknown): string {
  if (!isObject(input)) return asString(input) ?? compactJson(input);
  const fields = Object.entries(input).filter(([, value]) => value !== null && value !== undefined);
  const [only] = fields;
  if (fields.length === 1 && typeof only![1] === "string" && /^(command|cmd|.*path)$/i.test(only![0])) return only![1];
  return fields.map(([name, value]) => {
    const text = asString(value) ?? compactJson(value);
    return text.includes("\n") ? `${name}:\n${text.trimEnd().replace(/^/gm, "  ")}` : `${name}: ${text}`;
  }).join("\n");
}

/** A result of any shape as text. One that has no text of its own is shown as JSON. */
export function resultText(result: unknown, depth = 0): string {
  if (result === null || result === undefined || depth > MAX_DEPTH) return "";
  if (typeof result !== "object") return String(result);
  if (Array.isArray(result)) return joinLines(asArray(result).map((each) => resultText(each, depth + 1)));
  const fields = asObject(result);
  if (fields.type === "image" || fields.type === "audio" || "base64" in fields) return `[${fields.type ?? "file"}]`;
  if (fields.type === "diff") return diffText(fields);
  if ("stdout" in fields || "stderr" in fields) return joinLines([fields.stdout, fields.stderr].map(asString));
  const keys = TEXT_KEYS.filter((key) => key in fields);
  if (keys.length === 0) return Object.keys(fields).length === 0 ? "" : compactJson(fields);
  return keys.map((key) => resultText(fields[key], depth + 1)).find(Boolean) ?? "";
}

function diffText({ patch, path, oldText, newText }: JsonObject): string {
  const marked = (text: unknown, mark: string): string => asString(text)?.trimEnd().replace(/^/gm, mark) ?? "";
  return asString(asObject(patch).text) ?? joinLines([asString(path), marked(oldText, "-"), marked(newText, "+")]);
}

export function joinLines(parts: readonly (string | null)[]): string {
  return parts.filter(Boolean).join("\n");
}
