import { selfCommand } from "../../base/os/self.ts";
import { agentFile, installOwnFile, uninstallOwnFile } from "../interactive/hook-files.ts";
import { pluginSource } from "./plugin.ts";

export function installHooks({ settings }: { settings?: string } = {}): string {
  return installOwnFile(
    settingsPath(settings),
    pluginSource([...selfCommand(), "hook", "--agent", "opencode"]),
    "OpenCode",
  );
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallOwnFile(settingsPath(settings));
}

export function settingsPath(given: string | undefined): string {
  return agentFile(given, "XDG_CONFIG_HOME", ".config", "opencode/plugins/agent-stream.js");
}
