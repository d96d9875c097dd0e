// By default sshd adds five seconds of penalty for each refused login, and at fifteen drops every connection from that
// address, the user's own included. A penalty runs out in its own length of time.
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 5 * 60_000;
const SHORTEST_WAIT_MS = 10_000;

const REFUSED = /Permission denied \(|Too many authentication failures/;

/** Holds back logins to a machine that has refused one. */
export class Refusals {
  readonly #now: () => number;
  #last: { error: Error; at: number; waitMs: number } | null = null;
  #count = 0;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** Throws the last refusal again, until it is time for another try. */
  check(): void {
    if (this.#last && Math.abs(this.#now() - this.#last.at) < this.#last.waitMs) throw this.#last.error;
  }

  /** Takes note of why ssh failed, given all that it printed. */
  noteFailure(error: Error, stderr: string): void {
    if (!REFUSED.test(stderr)) return;
    this.#last = { error, at: this.#now(), waitMs: Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.#count++) };
  }

  noteLogin(): void {
    this.#last = null;
    this.#count = 0;
  }

  /** Cuts the wait to the least that does no harm. */
  shorten(): void {
    if (this.#last) this.#last.waitMs = SHORTEST_WAIT_MS;
  }
}
