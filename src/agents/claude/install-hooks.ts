import { agentFile, installJsonHooks, uninstallJsonHooks } from "../interactive/hook-files.ts";
import { claudeHandlers, HOOK_EVENTS } from "./hooks.ts";
import { selfCommand } from "../../base/os/self.ts";

export function installHooks({ settings }: { settings?: string } = {}): string {
  return installJsonHooks(settingsPath(settings), claudeHandlers([...selfCommand(), "hook"]), "Claude Code");
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallJsonHooks(settingsPath(settings), HOOK_EVENTS);
}

export function settingsPath(given: string | undefined): string {
  return agentFile(given, "CLAUDE_CONFIG_DIR", ".claude", "settings.json");
}
