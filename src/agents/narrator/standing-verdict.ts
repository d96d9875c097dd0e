import { resultKind } from "../../model/state/outcome.ts";
import type { Verdict } from "./verdict.ts";

/** The ending that holds if nothing more follows, for an agent that has no closing event. */
interface ImpliedResult {
  subtype: string;
  cause: unknown;
}

/** Which verdict speaks for a run, as its agent ends turns and goes back to work. */
export class StandingVerdict {
  implied: ImpliedResult | null = null;
  #last: Verdict | null = null;
  #workedSince = false;

  /** Null before the first, and again once the agent has gone back to work. */
  get current(): Verdict | null {
    if (this.implied) return resultKind(this.implied.subtype);
    return this.#workedSince ? null : this.#last;
  }

  /** Whether a success has been followed by a turn that has not ended. */
  get isWithdrawnSuccess(): boolean {
    return this.#last === "success" && this.#workedSince;
  }

  give(verdict: Verdict): void {
    this.#last = verdict;
    this.implied = null;
    this.#workedSince = false;
  }

  withdraw(): void {
    this.implied = null;
    this.#workedSince = true;
  }
}
