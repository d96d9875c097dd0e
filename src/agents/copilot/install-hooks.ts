import { selfCommand } from "../../base/os/self.ts";
import { agentFile, installOwnFile, uninstallOwnFile } from "../interactive/hook-files.ts";
import { hooksFile } from "./hooks.ts";

export function installHooks({ settings }: { settings?: string } = {}): string {
  return installOwnFile(settingsPath(settings), hooksFile([...selfCommand(), "hook", "--agent", "copilot"]), "Copilot");
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallOwnFile(settingsPath(settings));
}

export function settingsPath(given: string | undefined): string {
  return agentFile(given, "COPILOT_HOME", ".copilot", "hooks/agent-stream.json");
}
