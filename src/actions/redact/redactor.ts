import type { RunEntry } from "../../monitor/entry.ts";
import { mergeFindings } from "./finding.ts";
import { findByLibrary } from "./library-rules.ts";

/** Takes secrets out of text that is about to leave the machine. Redact first; escape and shorten afterwards. */
export class Redactor {
  /** How many secrets have been taken out so far. */
  removed = 0;

  async redact(text: string): Promise<string> {
    let [out, from] = ["", 0];
    for (const { start, end, kind } of mergeFindings(await findByLibrary(text))) {
      out += `${text.slice(from, start)}[redacted: ${kind}]`;
      from = end;
      this.removed++;
    }
    return out + text.slice(from);
  }

  /** A copy of plain JSON data with every string redacted. Much faster than one `redact` for each. */
  async redactData<Data>(data: Data): Promise<Data> {
    const copy = async (value: unknown): Promise<unknown> => {
      if (typeof value === "string") return await this.redact(value);
      if (Array.isArray(value)) return await Promise.all(value.map(copy));
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([k, v]) => [k, await copy(v)])));
    };
    return await copy(data) as Data;
  }
}

/** The redactor for text about a run, on this machine or another. Import this file lazily: it loads the rules. */
export function redactorFor(_entry: RunEntry): Promise<Redactor> {
  return Promise.resolve(new Redactor());
}
