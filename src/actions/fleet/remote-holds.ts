import type { Shell } from "../../monitor/herdr/shell.ts";
import { remotePath } from "../../monitor/ssh/scripts.ts";
import { listHoldsScript } from "../../store/fleet-files.ts";

const REREAD_MS = 5000;

/** The seats that `fleet down` has stopped on a machine that is reached over ssh. */
export class RemoteHolds {
  readonly #script: string;
  readonly #shell: Shell;
  #names: string[] = [];
  #readAt = -Infinity;

  constructor(root: string, shell: Shell) {
    this.#script = listHoldsScript(remotePath(root.replace(/\/*[^/]+\/*$/, "") || "."));
    this.#shell = shell;
  }

  /** Never rejects: without an answer, no seat is known to be held. */
  async names(): Promise<string[]> {
    if (performance.now() - this.#readAt < REREAD_MS) return this.#names;
    this.#readAt = performance.now();
    return this.#names = (await this.#shell(this.#script).catch(() => null))?.split("\n") ?? [];
  }
}
