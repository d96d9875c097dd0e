import { selfCommand } from "../../base/os/self.ts";
import { agentFile, installJsonHooks, uninstallJsonHooks } from "../interactive/hook-files.ts";
import { hookLine } from "../interactive/hook-line.ts";
import { HOOK_EVENTS } from "./hooks.ts";

export function installHooks({ settings }: { settings?: string } = {}): string {
  const command = hookLine([...selfCommand(), "hook", "--agent", "codex"]);
  // Codex allows a hook at its exit no more than this.
  const handlers = Object.fromEntries(HOOK_EVENTS.map((event) => [event, { type: "command", command, timeout: 3 }]));
  const told = installJsonHooks(settingsPath(settings), handlers, "Codex");
  return `${told} Codex asks you to review new hooks when it next starts, and runs them only once you trust them.`;
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallJsonHooks(settingsPath(settings), HOOK_EVENTS);
}

export function settingsPath(given: string | undefined): string {
  return agentFile(given, "CODEX_HOME", ".codex", "hooks.json");
}
