import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { readRegularFile, replaceFile } from "../../base/os/files.ts";
import { lock } from "../../base/os/lock.ts";
import { recordPath } from "./layout.ts";

/** How far a prompt has come: left in the inbox under a name, taken, or refused for a reason. */
export type PromptProgress = { posted?: string; taken?: boolean; refused?: string };

/** What has become of the prompt that a sender knows by a key. Only one process at a time holds it. */
export class PromptNote implements Disposable {
  readonly earlier: PromptProgress;
  readonly #path: string;
  readonly #lock: Disposable;

  /** Waits for an earlier attempt, which can outlive the connection that started it. */
  static async open(dir: string, key: string): Promise<PromptNote> {
    const path = `${recordPath(dir, "control")}/once-${key}`;
    return new PromptNote(`${path}.json`, await lock(`${path}.lock`));
  }

  private constructor(path: string, held: Disposable) {
    this.#path = path;
    this.#lock = held;
    const { posted, taken, refused } = asObject(tryParse(readRegularFile(path, 8192).text ?? ""));
    this.earlier = {
      posted: asString(posted) ?? undefined,
      taken: taken === true,
      refused: asString(refused) ?? undefined,
    };
  }

  save(progress: PromptProgress): void {
    replaceFile(this.#path, `${JSON.stringify(progress)}\n`);
  }

  [Symbol.dispose](): void {
    this.#lock[Symbol.dispose]();
  }
}
