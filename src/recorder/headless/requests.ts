import {
  type Answer,
  MAX_OPEN_REQUESTS,
  type Permission,
  type Request,
  RequestLog,
} from "../../model/state/requests.ts";
import type { Narrator } from "../../agents/narrator/narrator.ts";

const DENIED_BY_POLICY = "This run is not allowed to do that. Carry on without it if you can.";
const NOBODY_TO_ASK = "Nobody is there to answer. Decide for yourself, and say what you assumed.";
/** For the texts of all open requests together. One alone may be longer. */
const MAX_OPEN_CHARACTERS = 16_000_000;
const TOO_MANY =
  "Too many requests wait for an answer (the limit is 1,000, or 16 million characters). Ask again later.";

/** The requests of a two-way agent. Each is answered exactly once, and each answer is told. */
export class Requests {
  readonly #policy: Permission;
  readonly #out: Narrator;
  readonly #log: RequestLog;
  readonly #responders = new Map<string, (answer: Answer) => void>();

  /** `log` gets the requests that are put to a person. */
  constructor(policy: Permission, out: Narrator, log: RequestLog) {
    this.#policy = policy;
    this.#out = out;
    this.#log = log;
  }

  /** Returns the request's id, which is never used again in this run. */
  add(request: Request, respond: (answer: Answer) => void): string {
    const id = this.#log.newId();
    this.#responders.set(id, respond);
    this.#out.asked(id);
    if (this.#policy === "ask" && this.#hasRoomFor(request)) this.#log.add(id, request, Date.now());
    else if (this.#policy === "ask") {
      this.#out.warning(`request ${id} was denied. ${TOO_MANY}`);
      this.answer(id, { how: "deny", message: TOO_MANY });
    } else if (request.kind === "input") this.answer(id, { how: "deny", message: NOBODY_TO_ASK });
    else this.answer(id, this.#policy === "allow" ? { how: "allow" } : { how: "deny", message: DENIED_BY_POLICY });
    return id;
  }

  /** Does nothing when the request is not open. */
  answer(id: string, answer: Answer): void {
    const respond = this.#responders.get(id);
    if (!respond) return;
    this.#responders.delete(id);
    this.#log.close(id, answer.how, Date.now());
    this.#out.answered(id, answer.how);
    respond(answer);
  }

  #hasRoomFor({ detail }: Request): boolean {
    const { open } = this.#log;
    const characters = open.reduce((sum, each) => sum + each.detail.length, detail.length);
    return open.length === 0 || (open.length < MAX_OPEN_REQUESTS && characters <= MAX_OPEN_CHARACTERS);
  }
}
