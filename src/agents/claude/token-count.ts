import { asNumber, asObject, asString, isObject, type JsonObject } from "../../base/json/narrow.ts";
import { perModel, sumKnown, type UsageMeter } from "../narrator/usage-meter.ts";

interface Tokens {
  input: number;
  output: number;
  cached: number;
}

const REMEMBERED_MESSAGES = 64;

/**
 * Claude reports tokens three ways. Each message repeats its own on every block, with too low an output count; that
 * serves while a turn runs. A result's `usage` is exact for one turn but leaves out subagents and compaction. Its
 * `modelUsage` has everything, but runs on across a resume.
 */
export class TokenCount {
  readonly #meter: UsageMeter;
  readonly #countedMessages = new Set<string>();
  readonly #ofResults: Tokens = { input: 0, output: 0, cached: 0 };
  #sideWork = false;

  constructor(meter: UsageMeter) {
    this.#meter = meter;
  }

  includeSideWork(): void {
    this.#sideWork = true;
  }

  onMessage(message: JsonObject, fromSubagent: boolean): void {
    this.#sideWork ||= fromSubagent;
    const id = asString(message.id);
    const tokens = id === null || this.#countedMessages.has(id) ? null : readTokens(message.usage);
    if (!tokens) return;
    if (this.#countedMessages.add(id!).size > REMEMBERED_MESSAGES) {
      this.#countedMessages.delete(this.#countedMessages.values().next().value!);
    }
    this.#meter.add(tokens);
    if (!fromSubagent) this.#meter.set({ context_used: tokens.input });
  }

  onResult(result: JsonObject): void {
    const turn = readTokens(result.usage);
    if (turn) {
      for (const key of ["input", "output", "cached"] as const) this.#ofResults[key] += turn[key];
      this.#meter.set(this.#ofResults);
    }
    const models = perModel(result.modelUsage);
    const total = (...keys: string[]): number | null =>
      sumKnown(...models.flatMap((model) => keys.map((key) => model[key])));
    if (this.#sideWork || models.length > 1 || asNumber(asObject(result.subagent_stats).spawned)) {
      this.#meter.setForSession({
        input: total("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        output: total("outputTokens"),
        cached: total("cacheReadInputTokens"),
      });
    }
    this.#meter.setForSession({ cost_usd: result.total_cost_usd });
    this.#meter.set({ context_size: Math.max(...models.map((model) => asNumber(model.contextWindow) ?? -1)) });
  }
}

export function readTokens(usage: unknown): Tokens | null {
  if (!isObject(usage)) return null;
  const input = sumKnown(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
  if (input === null) return null;
  return { input, output: asNumber(usage.output_tokens) ?? 0, cached: asNumber(usage.cache_read_input_tokens) ?? 0 };
}
