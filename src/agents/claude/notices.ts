import { asArray, asObject, firstText, type JsonObject } from "../../base/json/narrow.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { BoundedMap } from "../narrator/bounded-map.ts";
import type { Narrator } from "../narrator/narrator.ts";
import { toolDetail } from "../narrator/short-text.ts";

/** A server that is still connecting, or that the user turned off, is no fault. */
const HEALTHY_SERVER = ["connected", "pending", "disabled"];

/** What Claude says about itself: servers that did not start, a change of model, a hook's message. */
export class Notices {
  readonly #out: Narrator;
  /** Each turn repeats `init`, and some notices come from a timer. */
  readonly #told = new BoundedMap<string, true>(256);
  #stopCause: string | null = null;

  constructor(out: Narrator) {
    this.#out = out;
  }

  /** The words with which a hook stopped this turn, if one did. */
  takeStopCause(): string | null {
    const cause = this.#stopCause;
    this.#stopCause = null;
    return cause;
  }

  onInit(event: JsonObject): void {
    for (const { name, status } of asArray(event.mcp_servers).map(asObject)) {
      if (typeof status !== "string" || HEALTHY_SERVER.includes(status)) continue;
      this.#warn(`the MCP server ${toolDetail(name)} is not available: ${status}`);
    }
    for (const { plugin, message } of asArray(event.plugin_errors).map(asObject)) {
      this.#warn(`the plugin ${toolDetail(plugin)} did not load: ${toolDetail(message)}`);
    }
  }

  onEvent(event: JsonObject): void {
    const content = firstText(event.content, event.text);
    switch (event.subtype) {
      case "informational":
        if (event.prevent_continuation === true) this.#stopCause = content ?? "a hook stopped it";
        if (event.level === "info") return;
        return this.#once(event.level === "warning" ? "warning" : "note", content);
      case "notification":
        return event.priority === "high" || event.priority === "immediate" ? this.#warn(content) : undefined;
      case "model_fallback":
      case "model_refusal_fallback": {
        const [from, to, why] = [event.original_model, event.fallback_model, event.trigger].map(toolDetail);
        return this.#warn(`the model changed from ${from || "?"} to ${to || "?"}${why && ` (${why})`}`);
      }
      case "model_refusal_no_fallback":
        return this.#warn(content ?? "the model refused, and there is no other to try");
      case "hook_response":
        this.#out.progressed();
        // Exit status 2 is how a hook says no, which shows where it takes effect.
        if (event.outcome !== "error" || event.exit_code === 2) return;
        return this.#warn(`the hook ${toolDetail(event.hook_name)} failed: ${toolDetail(event.output)}`);
      case "plugin_install":
        this.#out.progressed();
        if (event.status !== "failed") return;
        return this.#warn(`the plugin ${toolDetail(event.name)} was not installed: ${toolDetail(event.error)}`);
      case "files_persisted":
        for (const { filename, error } of asArray(event.failed).map(asObject)) {
          this.#warn(`${toolDetail(filename)} was not saved: ${toolDetail(error)}`);
        }
        return;
      case "mirror_error":
      case "session_writes_lost":
        return this.#warn(`Claude could not save its session: ${toolDetail(event.error ?? event.error_code)}`);
      case "worker_shutting_down":
        return this.#warn(`Claude is shutting down: ${toolDetail(event.reason)}`);
    }
  }

  #warn(text: string | null): void {
    this.#once("warning", text);
  }

  #once(voice: "warning" | "note", text: string | null): void {
    const line = truncateLine(text ?? "", 240);
    if (line === "" || this.#told.has(line)) return;
    this.#told.set(line, true);
    this.#out[voice](line);
  }
}
