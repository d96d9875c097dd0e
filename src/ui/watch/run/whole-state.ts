import { MAX_FILE_BYTES } from "../../../store/record/layout.ts";
import { parseState } from "../../../model/state/parse-state.ts";
import type { RunState } from "../../../model/state/run-state.ts";
import type { RecordReader } from "./record-reader.ts";

/** A run's state with nothing left out, which an entry's is not. */
export class WholeState {
  /** The latest that could be read. */
  state: RunState | null = null;
  readonly #reader: RecordReader;
  readonly #redraw: () => void;
  #stale = true;
  #busy = false;

  constructor(reader: RecordReader, redraw: () => void) {
    this.#reader = reader;
    this.#redraw = redraw;
  }

  /** Reads the file if it has `changed`, or if the last try got no answer. */
  async refresh(changed: boolean): Promise<void> {
    this.#stale ||= changed;
    if (this.#busy || !this.#stale) return;
    this.#busy = true;
    this.#stale = false;
    try {
      const part = await this.#reader.read("state", 0, MAX_FILE_BYTES);
      if (part) this.state = parseState(new TextDecoder().decode(part.bytes)).state;
    } catch {
      this.#stale = true;
      return;
    } finally {
      this.#busy = false;
    }
    this.#redraw();
  }
}
