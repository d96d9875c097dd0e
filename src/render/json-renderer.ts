import type { Activity } from "../activity/activity.ts";
import type { Agent, Translator } from "../agents/agent.ts";
import type { JsonObject } from "../json/narrow.ts";
import { Narrator } from "../narration/narrator.ts";
import { EventReader } from "./event-reader.ts";
import type { Renderer, RenderOptions } from "./renderer.ts";

/** Renders an agent's JSON events through its adapter. A bad line costs only itself. */
export class JsonRenderer implements Renderer {
  skipped = 0;
  readonly #out: Narrator;
  readonly #translator: Translator;
  readonly #events = new EventReader({
    event: (event) => this.#translate(event),
    skipped: (warning, cutShort) => {
      this.skipped++;
      this.#out.warning(warning);
      // Half an event means that the agent had more to say than its last verdict.
      if (cutShort) this.#out.working();
    },
  });

  constructor(agent: Agent, options: RenderOptions) {
    this.#out = new Narrator(agent.name, options.earlierUsage);
    this.#translator = agent.translator(this.#out);
  }

  get answer(): string | null {
    return this.#out.answer;
  }

  get settled(): boolean {
    return this.#out.verdict !== null && !this.#translator.hasBackgroundWork?.();
  }

  push(bytes: Uint8Array): Activity[] {
    this.#events.push(bytes);
    return this.#out.take();
  }

  end(): Activity[] {
    this.#events.end();
    this.#translator.finish?.();
    this.#out.finish();
    return this.#out.take();
  }

  #translate(event: JsonObject): boolean {
    try {
      this.#translator.translate(event);
      return true;
    } catch {
      return false;
    }
  }
}
