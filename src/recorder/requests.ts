import type { Answer, Permission, Request } from "../agents/dialogue.ts";
import type { Narrator } from "../narration/narrator.ts";

const DENIED_BY_POLICY = "This run is not allowed to do that. Carry on without it if you can.";
const NOBODY_TO_ASK = "Nobody is there to answer. Decide for yourself, and say what you assumed.";

/** The requests of a two-way agent. Each is answered exactly once, and each answer is told. */
export class Requests {
  readonly #policy: Permission;
  readonly #out: Narrator;
  readonly #open = new Map<string, (answer: Answer) => void>();
  #count = 0;

  constructor(policy: Permission, out: Narrator) {
    this.#policy = policy;
    this.#out = out;
  }

  /** Returns the request's id, which is never used again in this run. */
  add(request: Request, respond: (answer: Answer) => void): string {
    const id = `r${++this.#count}`;
    this.#open.set(id, respond);
    this.#out.asked(id);
    if (this.#policy === "ask") return id;
    if (request.kind === "input") this.answer(id, { how: "deny", message: NOBODY_TO_ASK });
    else this.answer(id, this.#policy === "allow" ? { how: "allow" } : { how: "deny", message: DENIED_BY_POLICY });
    return id;
  }

  /** Returns false when the request is not open. */
  answer(id: string, answer: Answer): boolean {
    const respond = this.#open.get(id);
    if (!respond) return false;
    this.#open.delete(id);
    this.#out.answered(id, answer.how);
    respond(answer);
    return true;
  }
}
