import type { JsonObject } from "../../base/json/narrow.ts";
import { shellWord } from "../../base/os/programs.ts";

/** Makes a hook succeed even when the executable has gone. The last word marks it as ours, whatever that is called. */
export const HOOK_ENDING = " || : agent-stream";

/** One handler for each event, as the `hooks` of a settings file list them. */
export type Handlers = Readonly<Record<string, JsonObject & { command: string }>>;

/** The shell command for a hook. It is silent, unless it `waits` to print an answer. */
export function hookLine(hook: readonly string[], { waits = false } = {}): string {
  return `${hook.map(shellWord).join(" ")} ${waits ? "--wait 2>/dev/null" : ">/dev/null 2>&1"}${HOOK_ENDING}`;
}

/** The value of `hooks` in a settings file that holds only these. */
export function hooksValue(handlers: Handlers): JsonObject {
  return Object.fromEntries(Object.entries(handlers).map(([event, handler]) => [event, [{ hooks: [handler] }]]));
}
