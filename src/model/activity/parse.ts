import {
  type Activity,
  type AnswerKind,
  MAX_PLAN_ITEMS,
  MAX_STAGES,
  type Tag,
  type TodoStatus,
  type Usage,
  USAGE_KEYS,
} from "./activity.ts";
import { parseFacts } from "./facts.ts";

const USAGE_PAIR = /(?:^| )(\w+)=([^ =]+)/g;

/** The activity that a tag line stands for. `encode` is its inverse. */
export function parseTagLine(tag: Tag, body: string): Activity {
  return parseBody(tag, body) ?? { kind: "malformed", tag, body };
}

function parseBody(tag: Tag, body: string): Activity | null {
  switch (tag) {
    case "run":
      return parseRun(body);
    case "tool": {
      const [name, arg] = firstWord(body);
      return { kind: "tool", name: name || "tool", arg };
    }
    case "done":
      return { kind: "done", name: body };
    case "error":
    case "warn":
    case "note":
    case "step":
      return { kind: tag, text: body };
    case "think":
    case "say":
    case "idle":
      return { kind: tag };
    case "usage":
      return parseUsage(body);
    case "wait": {
      const [head = "", reason = "wait"] = /^([a-z]+)\b:? ?/.exec(body) ?? [];
      return { kind: "wait", reason, text: body.slice(head.length) };
    }
    case "asked":
      return /^\S+$/.test(body) ? { kind: "asked", id: body } : null;
    case "answered": {
      const match = /^(\S+) (allow|deny|reply|withdrawn)$/.exec(body);
      return match && { kind: "answered", id: match[1]!, how: match[2] as AnswerKind };
    }
    case "todo": {
      const match = /^(\d+)\/(\d+) (pending|active|done|dropped)(?: (.*))?$/s.exec(body);
      const place = match && position(match, MAX_PLAN_ITEMS);
      return place && { kind: "todo", ...place, status: match[3] as TodoStatus, text: match[4] ?? "" };
    }
    case "metric": {
      const match = /^([\w.-]{1,40})=([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)(?: (\S{1,16}))?$/u.exec(body);
      if (!match || !Number.isFinite(Number(match[2]))) return null;
      return { kind: "metric", name: match[1]!, value: match[2]!, unit: match[3] ?? null };
    }
    case "stage": {
      const match = /^(\d+)\/(\d+)(?: (.*))?$/s.exec(body);
      const place = match && position(match, MAX_STAGES);
      return place && { kind: "stage", ...place, name: match[3] ?? "" };
    }
    case "fact": {
      const facts = parseFacts(body);
      return facts && { kind: "fact", facts };
    }
    case "end": {
      const match = /^(\S+) exit (\d{1,3})(?: elapsed (\d{1,12})s)?(?: record (.+))?$/s.exec(body);
      if (!match) return null;
      const elapsedSeconds = match[3] === undefined ? null : Number(match[3]);
      return { kind: "end", outcome: match[1]!, exit: Number(match[2]), elapsedSeconds, record: match[4] ?? null };
    }
  }
}

function parseRun(body: string): Activity | null {
  const [first, rest] = firstWord(body);
  if (first === "result") {
    const [subtype, tail] = firstWord(rest);
    return subtype === "" ? null : { kind: "result", subtype, tail };
  }
  const at = body.lastIndexOf(" session ");
  if (first === "" || at < 0) return null;
  const model = body.slice(first.length + 1, Math.max(at, first.length + 1));
  return { kind: "start", agent: first, model: model || null, session: body.slice(at + " session ".length) };
}

function parseUsage(body: string): Activity | null {
  const usage: Usage = {};
  for (let pair; (pair = USAGE_PAIR.exec(body));) {
    const key = USAGE_KEYS.find((known) => known === pair[1]);
    const value = Number(pair[2]);
    if (key && Number.isFinite(value) && value >= 0) usage[key] = value;
  }
  return Object.keys(usage).length > 0 ? { kind: "usage", usage } : null;
}

function position(match: RegExpExecArray, most: number): { index: number; total: number } | null {
  const index = Number(match[1]);
  const total = Number(match[2]);
  return index >= 1 && index <= total && total <= most ? { index, total } : null;
}

function firstWord(text: string): [string, string] {
  const at = text.indexOf(" ");
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}
