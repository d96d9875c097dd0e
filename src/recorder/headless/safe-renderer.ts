import type { Activity } from "../../model/activity/activity.ts";
import type { Renderer } from "../../agents/decode/renderer.ts";
import { describeError } from "../../base/os/errors.ts";

/** Keeps a fault in rendering from reaching the worker or the raw files. */
export class SafeRenderer implements Renderer {
  readonly inner: Renderer;
  #faults = 0;

  constructor(renderer: Renderer) {
    this.inner = renderer;
  }

  get skipped(): number {
    return this.inner.skipped + this.#faults;
  }

  get answer(): string | null {
    return this.inner.answer;
  }

  get settled(): boolean {
    return this.inner.settled;
  }

  push(bytes: Uint8Array): Activity[] {
    return this.#guard(() => this.inner.push(bytes));
  }

  release(): Activity[] {
    return this.#guard(() => this.inner.release?.() ?? []);
  }

  end(): Activity[] {
    return this.#guard(() => this.inner.end());
  }

  #guard(render: () => Activity[]): Activity[] {
    try {
      return render();
    } catch (error) {
      if (this.#faults++ > 0) return [];
      return [{
        kind: "warn",
        text: `some output could not be shown, but is saved in the record: ${describeError(error)}`,
      }];
    }
  }
}
