import { asId, asNumber, asObject, asString, type JsonObject } from "../../../base/json/narrow.ts";
import { BoundedMap } from "../../narrator/bounded-map.ts";

const MAX_TERMINALS = 256;
/** How much of the end of a command's output is kept, to say why it failed. */
export const KEPT_OUTPUT = 4096;

export interface Terminal {
  output: string;
  exitCode: number | null;
}

/** Protocol 2 reports a command's output and exit status apart from its tool call. */
export class Terminals {
  readonly #known = new BoundedMap<string | null, Terminal>(MAX_TERMINALS);

  onUpdate(update: JsonObject): void {
    const id = asId(update.terminalId);
    const terminal = this.#known.get(id) ?? { output: "", exitCode: null };
    this.#known.set(id, terminal);
    if (update.output !== undefined) terminal.output = "";
    terminal.output = (terminal.output + decode(update.data ?? asObject(update.output).data)).slice(-KEPT_OUTPUT);
    terminal.exitCode = asNumber(asObject(update.exitStatus).exitCode) ?? terminal.exitCode;
  }

  get(id: string | null): Terminal | undefined {
    return this.#known.get(id);
  }
}

function decode(base64: unknown): string {
  try {
    const bytes = atob((asString(base64) ?? "").slice(-KEPT_OUTPUT));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return "";
  }
}
