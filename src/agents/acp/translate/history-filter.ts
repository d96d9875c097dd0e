import type { JsonObject } from "../../../base/json/narrow.ts";

const MAX_HELD = 1000;
/** These describe the session as it is now, even in the middle of a replay. */
const NEVER_HISTORY = /^(notice|config_option_update|current_mode_update|available_commands_update)$/;

/** Keeps a resumed session's past out of the run. It looks like live work, but precedes the answer to the set-up. */
export class HistoryFilter {
  #active = false;
  /** Null once the updates are known to be a replay, which opens with the user's old prompt. */
  #held: JsonObject[] | null = [];

  begin(): void {
    this.#active = true;
    this.#held = [];
  }

  hold(kind: string, params: JsonObject): boolean {
    if (!this.#active || NEVER_HISTORY.test(kind)) return false;
    if (kind.startsWith("user_message") || kind === "replay_complete" || this.#held?.length === MAX_HELD) {
      this.#held = null;
    }
    this.#held?.push(params);
    return true;
  }

  /** Stops holding, and returns the updates that nothing but their place marked as history. */
  end(): JsonObject[] {
    const held = this.#held ?? [];
    this.#active = false;
    this.#held = [];
    return held;
  }
}
