import type { Env } from "../../base/text/capabilities.ts";

/** The user's own `agent-stream` config folder. */
export function configFolder(env: Env = Deno.env.toObject()): string {
  return `${expandHome(env.XDG_CONFIG_HOME || `${env.HOME ?? ""}/.config`, env)}/agent-stream`;
}

/** A path as a person types it in a file or a quoted variable, where no shell is there to expand `~`. */
export function expandHome(path: string, env: Env = Deno.env.toObject()): string {
  return env.HOME && /^~(\/|$)/.test(path) ? env.HOME + path.slice(1) : path;
}
