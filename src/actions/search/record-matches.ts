// What the sifted lines of one record come to.
import { sanitiseLine } from "../../base/text/sanitise.ts";
import { type Activity, type Tag, TAGS } from "../../model/activity/activity.ts";
import { isErrorOfTool, readFacts } from "../../model/activity/facts.ts";
import { parseTagLine } from "../../model/activity/parse.ts";
import { EDIT_TOOLS, editedPath, listedInChanges, pathsIn } from "../../model/state/edited-files.ts";
import type { SiftedFile } from "../../monitor/sift/sieve.ts";
import type { NamedFile } from "./path-query.ts";

/** How much of a long line is kept on each side of what was found. */
const CONTEXT = 200;
const MAX_OPEN_CALLS = 256;
const EDIT_TOOL = new RegExp(`^(${EDIT_TOOLS})$`, "i");
const MAX_SEEN = 10_000;
const TAG_LINE = new RegExp(`^\\[(${TAGS.join("|")})\\](?: |$)`);
/** These are for the program, and no view shows them as they stand. */
const BOOKKEEPING: readonly string[] = ["usage", "asked", "answered", "fact", "end", "think", "say", "idle"];

/** Lists of files are JSON, in which a name may be escaped. */
export const ESCAPED_FILES = "^\\[fact] (files|edited)=.*(\\\\\\\\|\\\\u)";
export const CUT_FILE_LISTS = ["^\\[fact] files=.* files_left_out=[1-9]", "^\\[note] worktree: .*\\.\\.\\.$"];
export const EDIT_LINES = [
  `^\\[(tool|done|error|warn)] (${EDIT_TOOLS})( |:|$)`,
  "^\\[fact] (files|edited)=",
  "^\\[note] worktree: ",
];

export interface Match {
  in: "task" | "answer" | "narration" | "changed";
  /** Its number in task.txt, answer.txt or display.txt. Null for a changed file. */
  line: number | null;
  /** Clean, and cut down to what is near the match. */
  text: string;
  /** Where in `text` it is, in UTF-16 units. */
  start: number;
  end: number;
}

export class RecordMatches {
  readonly matches: Match[] = [];
  /** Also counts those that were not kept. A line that repeats counts once. */
  count = 0;
  /** How many changed files the record does not name. */
  unlisted = 0;
  readonly #expression: RegExp | null;
  readonly #most: number;
  readonly #seen = new Set<string>();
  readonly #files: NamedFile[] = [];
  #calls: { name: string; path: string | null }[] = [];
  #inSentence: string[] = [];

  constructor(expression: RegExp | null, most: number) {
    this.#expression = expression;
    this.#most = most;
  }

  /** An edit that never ended may have happened. One that failed or was denied has not. */
  get files(): NamedFile[] {
    return [
      ...this.#files,
      ...this.#inSentence.map((path) => ({ path, isFromTop: true })),
      ...this.#calls.flatMap(({ path }) => path === null ? [] : { path, isFromTop: false }),
    ];
  }

  push(file: SiftedFile, number: number, whole: string): void {
    const line = whole.replace(/^\ufeff|\r$/g, "");
    const [head, tag] = file === "display" && TAG_LINE.exec(line) || [];
    if (head === undefined) return this.#test(file === "display" ? "narration" : file, number, line);
    const body = line.slice(head.length);
    this.#followEdits(parseTagLine(tag as Tag, body));
    if (!BOOKKEEPING.includes(tag!)) this.#test("narration", number, body);
  }

  #followEdits(activity: Activity): void {
    const { files, edited, changes, files_left_out, interrupted } = readFacts(activity);
    if (activity.kind === "tool" && EDIT_TOOL.test(activity.name)) {
      this.#calls.push({ name: activity.name, path: editedPath(`${activity.name} ${activity.arg}`) });
      if (this.#calls.length > MAX_OPEN_CALLS) this.#calls.shift();
    }
    const ended = this.#calls.findIndex(({ name }) =>
      activity.kind === "done"
        ? name === activity.name
        : activity.kind === "error"
        ? isErrorOfTool(activity.text, name)
        : name === interrupted
    );
    const path = ended < 0 ? null : this.#calls.splice(ended, 1)[0]!.path;
    if (path !== null && activity.kind !== "error") this.#files.push({ path, isFromTop: false });
    if (changes !== undefined && !this.#files.some(({ isFromTop }) => isFromTop)) {
      const listed = listedInChanges(changes);
      [this.#inSentence, this.unlisted] = [listed.files, listed.count - listed.files.length];
    }
    if (files !== undefined) [this.#inSentence, this.unlisted] = [[], Number(files_left_out) || 0];
    for (const path of pathsIn(files ?? edited ?? "[]")) {
      this.#files.push({ path, isFromTop: files !== undefined });
      this.#test("changed", null, path);
    }
  }

  /** The answer is also in the narration, and is shown once. */
  #test(source: Match["in"], line: number | null, text: string): void {
    const found = text.trim() !== "" && this.#expression?.exec(text);
    if (!found) return;
    if (this.#most === 0) return void this.count++;
    const [from, to] = [found.index, found.index + Math.min(found[0].length, 2 * CONTEXT)];
    const before = (from > CONTEXT ? "..." : "") +
      sanitiseLine(text.slice(Math.max(0, from - CONTEXT), from)).trimStart();
    const middle = sanitiseLine(text.slice(from, to));
    const after = sanitiseLine(text.slice(to, to + CONTEXT)).trimEnd() + (text.length > to + CONTEXT ? "..." : "");
    const shown = before + middle + after;
    if (this.#seen.has(shown)) return;
    if (this.#seen.size < MAX_SEEN) this.#seen.add(shown);
    if (this.count++ >= this.#most) return;
    // Copied, because a slice would keep the whole file in memory.
    this.matches.push({
      in: source,
      line,
      text: [...shown].join(""),
      start: before.length,
      end: before.length + middle.length,
    });
  }
}
