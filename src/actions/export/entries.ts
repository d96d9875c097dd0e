import type { FullCall } from "../../agents/full-text/full-text.ts";
import type { Activity, ActivityOf } from "../../model/activity/activity.ts";
import { lineBody, waitsForPerson } from "../../model/activity/encode.ts";
import { readFacts, readPrompt } from "../../model/activity/facts.ts";
import type { FullTextFinder } from "./find-in-full.ts";
import type { Entry, EntryOf, Step } from "./transcript.ts";

const MAX_OPEN_CALLS = 256;

/** Turns a run's activities into the entries of its transcript, with what the raw events add to them. */
export class EntryBuilder {
  readonly entries: Entry[] = [];
  /** The time of the activities that are being added. */
  atSeconds: number | null = null;
  /** Whether a tool's input or output was too long to keep whole. */
  clipped = false;
  readonly #finder: FullTextFinder;
  readonly #voice: "message" | "output";
  readonly #requests = new Map<string, EntryOf<"request">>();
  #open: { entry: EntryOf<"tool">; call: FullCall | null }[] = [];
  #plan: EntryOf<"plan">["items"] = [];
  #prose: { text: string } | null = null;
  #reasons = false;

  constructor(finder: FullTextFinder, voice: "message" | "output") {
    this.#finder = finder;
    this.#voice = voice;
  }

  add(activity: Activity): void {
    if (activity.kind === "text") {
      const prose = this.#prose ??= this.#push({ kind: this.#reasons ? "reasoning" : this.#voice, text: "" });
      prose.text += activity.endsLine ? `${activity.text}\n` : activity.text;
      return;
    }
    // These are not shown, and may come in the middle of a message.
    if (this.#reasons || (activity.kind !== "usage" && activity.kind !== "fact")) this.#prose = null;
    this.#reasons = activity.kind === "think";
    switch (activity.kind) {
      case "tool":
        return this.#startCall(activity);
      case "done":
        return void this.#endCall(activity.name, "done");
      case "error":
      case "warn":
      case "note":
        return this.#remark({ kind: activity.kind, text: activity.text });
      case "result":
        return void this.#push({ kind: "result", text: `${activity.subtype} ${activity.tail}`.trim() });
      case "wait":
        return void this.#push(
          waitsForPerson(activity.reason)
            ? { kind: "request", reason: activity.reason, text: activity.text, answer: null }
            : { kind: "note", text: lineBody(activity) },
        );
      case "asked": {
        const last = this.entries.at(-1);
        return void (last?.kind === "request" && this.#requests.set(activity.id, last));
      }
      case "answered":
        return void Object.assign(this.#requests.get(activity.id) ?? {}, { answer: activity.how });
      case "todo":
        return this.#changePlan(activity);
      case "step":
        return void this.#push({ kind: "note", text: activity.text });
      case "metric":
      case "stage":
        return void this.#push({ kind: "note", text: `${activity.kind} ${lineBody(activity)}` });
      case "malformed":
        return void this.#push({ kind: "note", text: `[${activity.tag}] ${activity.body}` });
    }
  }

  #push<Given extends Step>(step: Given): Given & Pick<Entry, "at_s"> {
    const entry = { ...step, at_s: this.atSeconds };
    this.entries.push(entry);
    return entry;
  }

  #startCall({ name, arg }: ActivityOf<"tool">): void {
    const call = this.#finder.takeCall(name, arg);
    this.clipped ||= Boolean(call?.input.isClipped || call?.output?.isClipped);
    const entry = this.#push({
      ...{ kind: "tool", name, summary: arg, status: "unfinished", error: null } as const,
      ...{
        input: call && (call.input.toString() || (arg.includes("...") && call.title) || null),
        output: call?.output?.toString() ?? null,
      },
    });
    if (this.#open.push({ entry, call }) > MAX_OPEN_CALLS) this.#open.shift();
  }

  /** A line names only the tool. Of several calls of it, the events say which ended first. */
  #endCall(name: string, status: EntryOf<"tool">["status"], error: string | null = null): boolean {
    const place = (call: FullCall | null): number => call?.ended ?? Number.MAX_SAFE_INTEGER;
    const [first] = this.#open.filter(({ entry }) => entry.name === name).sort((a, b) => place(a.call) - place(b.call));
    if (first) Object.assign(first.entry, { status, error });
    this.#open = this.#open.filter((each) => each !== first);
    return first !== undefined;
  }

  #remark(activity: ActivityOf<"error" | "warn" | "note">): void {
    const { kind, text } = activity;
    const { interrupted, plan_removed, failure } = readFacts(activity);
    const [, tool, detail] = /^([^\s:]+)(?:: ?(.*))?$/s.exec(text) ?? [];
    if (interrupted !== undefined && this.#endCall(interrupted, "interrupted")) return;
    if (kind === "error" && tool !== undefined && this.#endCall(tool, "failed", detail)) return;
    if (failure !== undefined) return void this.#push({ kind: "error", text: `The turn failed: ${failure}` });
    if (plan_removed !== undefined) this.#plan = [];
    const prompt = readPrompt(activity);
    if (prompt !== null) this.#push({ kind: "prompt", text: this.#finder.takePrompt(prompt) ?? prompt });
    else this.#push({ kind: kind === "warn" ? "warning" : kind, text });
  }

  /** A run of changes is one entry, with the plan as they leave it. */
  #changePlan({ index, total, status, text }: ActivityOf<"todo">): void {
    const before = this.#plan;
    this.#plan = Array.from({ length: total }, (_, at) => {
      return at === index - 1 ? { status, text } : before[at] ?? { status: "pending", text: "" };
    });
    if (this.entries.at(-1)?.kind === "plan") this.entries.pop();
    this.#push({ kind: "plan", items: this.#plan });
  }
}
