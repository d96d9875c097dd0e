import type { Activity } from "../../model/activity/activity.ts";
import type { Agent, Translator } from "../agent.ts";
import { formatName } from "../registry.ts";
import { isObject, type JsonObject, tryParse } from "../../base/json/narrow.ts";
import { Narrator } from "../narrator/narrator.ts";
import { describePlainText, describeWrongFormat, detectAgent, readsAs } from "./detect.ts";
import { EventReader } from "./event-reader.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";

/** How many events at the start may still show that the stream is another agent's. */
const EVENTS_TO_DOUBT = 5;

/** Renders an agent's JSON events through its adapter. A bad line costs only itself. */
export class JsonRenderer implements Renderer {
  skipped = 0;
  readonly out: Narrator;
  /** Gets each event after the translator. Two-way agents are answered from here. */
  listener: ((event: JsonObject) => void) | null = null;
  readonly #agent: Agent;
  readonly #options: RenderOptions;
  #translator: Translator;
  #doubts = EVENTS_TO_DOUBT;
  /** A first event that the named agent could have written, though it is more like another's. */
  #suspectStart: JsonObject | null = null;
  #sawPlainLine = false;
  readonly #events = new EventReader({
    event: (event) => this.#translate(event),
    skipped: (warning, cutShort, isPlain = false) => {
      this.skipped++;
      this.out.warning(warning);
      // Half an event means that the agent had more to say than its last verdict.
      if (cutShort) this.out.working();
      this.#sawPlainLine ||= isPlain;
    },
  });

  constructor(agent: Agent, options: RenderOptions) {
    this.#agent = agent;
    this.#options = options;
    this.out = new Narrator(agent.name, options.earlierUsage);
    this.out.usageAtOnce = options.usageAtOnce ?? false;
    this.out.knownSession = options.session ?? null;
    this.#translator = agent.translator(this.out);
  }

  get answer(): string | null {
    return this.out.answer;
  }

  get settled(): boolean {
    return this.out.verdict !== null && !this.#translator.hasBackgroundWork?.();
  }

  push(bytes: Uint8Array): Activity[] {
    this.#events.push(bytes);
    return this.out.take();
  }

  /** Tells the translator what we wrote to the agent. */
  sent(message: JsonObject): void {
    this.#translator.sent?.(message);
  }

  takeProgress(): boolean {
    return this.out.takeProgress();
  }

  release(): Activity[] {
    return this.out.take();
  }

  end(): Activity[] {
    this.#events.end();
    const isPlain = this.#doubts === EVENTS_TO_DOUBT && this.#sawPlainLine;
    if (isPlain && this.out.verdict === null) this.out.unconfirmed(describePlainText(this.#agent));
    const report = this.#translator.usageReport && tryParse(this.#options.usageReport?.() ?? "");
    if (isObject(report)) this.#translator.usageReport?.(report);
    this.#translator.finish?.();
    this.out.finish();
    return this.out.take();
  }

  #translate(event: JsonObject): boolean {
    try {
      if (this.#doubts > 0) this.#checkFormat(event);
      this.#translator.translate(event);
      return true;
    } catch {
      return false;
    } finally {
      this.listener?.(event);
    }
  }

  /** Switches to the real author's translator. The wrong one would give a page of notes and no verdict. */
  #checkFormat(event: JsonObject): void {
    const author = this.#agent.recognises(event) ? this.#agent : detectAgent(event);
    // Agents copy each other's first event, so one that the named agent can read is no proof.
    if (author && author !== this.#agent && readsAs(this.#agent, event) === "start") {
      this.#suspectStart = event;
      this.#doubts = EVENTS_TO_DOUBT - 1;
      return;
    }
    this.#doubts = author ? 0 : this.#doubts - 1;
    if (!author || author === this.#agent) return;
    this.out.warning(`${describeWrongFormat(formatName(this.#agent), author)}, so it is read as that`);
    this.out.agent = author.name;
    this.#translator = author.translator(this.out);
    if (this.#suspectStart) this.#translator.translate(this.#suspectStart);
  }
}
