import type { Answer, LoggedRequest, Permission, Request } from "../../model/state/requests.ts";
import type { Narrator } from "../../agents/narrator/narrator.ts";

const DENIED_BY_POLICY = "This run is not allowed to do that. Carry on without it if you can.";
const NOBODY_TO_ASK = "Nobody is there to answer. Decide for yourself, and say what you assumed.";
const CLOSED_KEPT = 10;

/** The requests of a two-way agent. Each is answered exactly once, and each answer is told. */
export class Requests {
  readonly #policy: Permission;
  readonly #out: Narrator;
  readonly #publish: (asked: LoggedRequest[]) => void;
  readonly #open = new Map<string, { asked: LoggedRequest; respond: (answer: Answer) => void }>();
  #closed: LoggedRequest[] = [];
  #count = 0;

  /** `publish` gets the requests put to a person, whenever they change and before any line tells of it. */
  constructor(policy: Permission, out: Narrator, publish: (asked: LoggedRequest[]) => void) {
    this.#policy = policy;
    this.#out = out;
    this.#publish = publish;
  }

  /** Oldest first. */
  get open(): LoggedRequest[] {
    return [...this.#open.values()].map(({ asked }) => asked);
  }

  /** Returns the request's id, which is never used again in this run. */
  add(request: Request, respond: (answer: Answer) => void): string {
    const id = `r${++this.#count}`;
    this.#open.set(id, { asked: { id, ...request, asked_ms: Date.now(), closed_ms: null, how: null }, respond });
    this.#out.asked(id);
    if (this.#policy === "ask") this.#publish([...this.#closed, ...this.open]);
    else if (request.kind === "input") this.answer(id, { how: "deny", message: NOBODY_TO_ASK });
    else this.answer(id, this.#policy === "allow" ? { how: "allow" } : { how: "deny", message: DENIED_BY_POLICY });
    return id;
  }

  /** Does nothing when the request is not open. */
  answer(id: string, answer: Answer): void {
    const request = this.#open.get(id);
    if (!request) return;
    this.#open.delete(id);
    if (this.#policy === "ask") {
      this.#closed = [...this.#closed, { ...request.asked, closed_ms: Date.now(), how: answer.how }].slice(
        -CLOSED_KEPT,
      );
      this.#publish([...this.#closed, ...this.open]);
    }
    this.#out.answered(id, answer.how);
    request.respond(answer);
  }
}
