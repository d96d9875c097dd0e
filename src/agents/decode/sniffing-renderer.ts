import type { Activity } from "../../model/activity/activity.ts";
import type { Agent } from "../agent.ts";
import { Utf8Normaliser } from "../../base/json/encoding.ts";
import { concat, keepCopy, MAX_LINE_BYTES } from "../../base/json/lines.ts";
import { factSentence, readFacts } from "../../model/activity/facts.ts";
import { describePlainText, guessAgent } from "./detect.ts";
import { EventReader } from "./event-reader.ts";
import { JsonRenderer } from "./json-renderer.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";
import { TextRenderer } from "./text-renderer.ts";

/** After this many plain lines the output is plain text, whatever it goes on to quote. */
const MAX_BANNER_LINES = 50;
const MAX_UNKNOWN_EVENTS = 20;
const LF = 0x0a;

/**
 * Renders output that may be any agent's JSON, or plain text. Plain lines are shown as they come; from the first line
 * that could be an event, the output is held until its author is known.
 */
export class SniffingRenderer implements Renderer {
  readonly #expected: Agent | null;
  readonly #options: RenderOptions;
  readonly #utf8 = new Utf8Normaliser();
  readonly #text: TextRenderer;
  #chosen: Renderer | null = null;
  #plainLines = 0;
  #midLine = false;
  /** The start of a line, too short so far to tell what it is. */
  #undecided: Uint8Array = new Uint8Array();
  #probe: Probe | null = null;
  #sawText = false;
  #sawVerdict = false;

  /** With `expected`, an event that names no author is taken to be that agent's. */
  constructor(expected: Agent | null, options: RenderOptions) {
    this.#expected = expected;
    this.#options = options;
    this.#text = new TextRenderer(options);
  }

  get skipped(): number {
    return this.#chosen?.skipped ?? 0;
  }

  get answer(): string | null {
    return (this.#chosen ?? this.#text).answer;
  }

  get settled(): boolean {
    return this.#chosen?.settled ?? false;
  }

  push(raw: Uint8Array): Activity[] {
    return this.#noting(this.#read(this.#utf8.push(raw)));
  }

  #read(bytes: Uint8Array): Activity[] {
    if (this.#chosen) return this.#chosen.push(bytes);
    if (!this.#probe) return this.#passPlainLines(concat([this.#undecided, bytes]));
    this.#probe.push(bytes);
    return this.#probe.isDone ? this.#choose(this.#probe) : [];
  }

  takeProgress(): boolean {
    return this.#chosen?.takeProgress?.() ?? true;
  }

  release(): Activity[] {
    return this.#noting((this.#chosen ?? this.#text).release?.() ?? []);
  }

  end(): Activity[] {
    const last = this.#noting(this.#drain());
    const isPlain = this.#sawText && !this.#sawVerdict && (this.#chosen ?? this.#text) === this.#text;
    return isPlain && this.#expected ? [...last, factSentence("unconfirmed", describePlainText(this.#expected))] : last;
  }

  /** Plain output can hold a verdict of its own, as a `[run] result` line. */
  #noting(activities: Activity[]): Activity[] {
    this.#sawText ||= activities.length > 0;
    this.#sawVerdict ||= activities.some((each) =>
      each.kind === "result" || (each.kind === "error" && "failure" in readFacts(each))
    );
    return activities;
  }

  #drain(): Activity[] {
    if (!this.#chosen && !this.#probe) return [...this.#text.push(this.#undecided), ...this.#text.end()];
    const held = this.#probe ? this.#choose(this.#probe.end()) : [];
    return [...held, ...this.#chosen!.end()];
  }

  #passPlainLines(bytes: Uint8Array): Activity[] {
    let at = 0;
    let looksLike: ReturnType<typeof classifyLine> = "plain";
    while (at < bytes.length && this.#plainLines < MAX_BANNER_LINES) {
      if (!this.#midLine && (looksLike = classifyLine(bytes.subarray(at))) !== "plain") break;
      const end = bytes.indexOf(LF, at);
      this.#midLine = end < 0;
      this.#plainLines += end < 0 ? 0 : 1;
      at = end < 0 ? bytes.length : end + 1;
    }
    if (this.#plainLines >= MAX_BANNER_LINES) return (this.#chosen = this.#text).push(bytes);
    const shown = this.#text.push(bytes.subarray(0, at));
    this.#undecided = bytes.subarray(at);
    if (looksLike !== "json") return shown;
    this.#probe = new Probe(this.#expected);
    this.#probe.push(this.#undecided);
    this.#undecided = new Uint8Array();
    return this.#probe.isDone ? [...shown, ...this.#choose(this.#probe)] : shown;
  }

  #choose(probe: Probe): Activity[] {
    this.#probe = null;
    const held = concat(probe.held);
    if (probe.author) {
      this.#chosen = new JsonRenderer(this.#expected ?? probe.author, this.#options);
      return [...this.#text.end(), ...this.#chosen.push(held)];
    }
    this.#chosen = this.#text;
    const isForeign = probe.events > 0 && this.#plainLines === 0 && !this.#expected;
    const warning: Activity = {
      kind: "warn",
      text: "these JSON events are in no format that agent-stream knows, so they are shown as text",
    };
    return [...isForeign ? [warning] : [], ...this.#text.push(held)];
  }
}

/** Whether the line that starts these bytes opens a JSON object or an array of them. */
function classifyLine(bytes: Uint8Array): "json" | "plain" | "too short" {
  const start = String.fromCharCode(...bytes.subarray(0, 32)).replace(/^\xef(\xbb(\xbf)?)?/, "");
  if (/^(\[\s*)?\{\s*"/.test(start)) return "json";
  return bytes.length < 32 && /^(\[\s*)?(\{\s*)?$/.test(start) ? "too short" : "plain";
}

/** Reads ahead for an event that gives its author away. */
class Probe {
  readonly held: Uint8Array[] = [];
  author: Agent | null = null;
  events = 0;
  readonly #reader: EventReader;
  #badLines = 0;
  #size = 0;

  constructor(expected: Agent | null) {
    this.#reader = new EventReader({
      event: (event) => {
        if (!this.isDone) this.author = guessAgent(event) ?? (event.type === "error" ? expected : null);
        return ++this.events > 0;
      },
      skipped: () => this.#badLines++,
    });
  }

  get isDone(): boolean {
    return this.author !== null || this.events + this.#badLines >= MAX_UNKNOWN_EVENTS;
  }

  push(bytes: Uint8Array): void {
    keepCopy(this.held, bytes);
    this.#reader.push(bytes);
    if ((this.#size += bytes.length) > MAX_LINE_BYTES) this.#badLines = MAX_UNKNOWN_EVENTS;
  }

  end(): Probe {
    this.#reader.end();
    return this;
  }
}
