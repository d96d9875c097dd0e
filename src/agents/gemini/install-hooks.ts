import { resolve } from "../../base/os/paths.ts";
import { selfCommand } from "../../base/os/self.ts";
import { agentFile, installJsonHooks, uninstallJsonHooks } from "../interactive/hook-files.ts";
import { hookLine } from "../interactive/hook-line.ts";
import { HOOK_EVENTS } from "./hooks.ts";

const TIMEOUT_MS = 5000;

export function installHooks({ settings }: { settings?: string } = {}): string {
  const command = hookLine([...selfCommand(), "hook", "--agent", "gemini"]);
  const handler = { name: "agent-stream", type: "command", command, timeout: TIMEOUT_MS };
  const handlers = Object.fromEntries(HOOK_EVENTS.map((event) => [event, handler]));
  const said = installJsonHooks(settingsPath(settings), handlers, "Gemini CLI");
  return `${said} Gemini runs hooks only in folders that it trusts.`;
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallJsonHooks(settingsPath(settings), HOOK_EVENTS);
}

/** Gemini's variable stands in for the home folder, not for `.gemini`. */
export function settingsPath(given: string | undefined): string {
  const home = Deno.env.get("GEMINI_CLI_HOME");
  if (given === undefined && home) return resolve(`${home}/.gemini/settings.json`);
  return agentFile(given, "GEMINI_CLI_HOME", ".gemini", "settings.json");
}
