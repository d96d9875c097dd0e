import { agentFile, installOwnFile, uninstallOwnFile } from "../interactive/hook-files.ts";
import { selfCommand } from "../../base/os/self.ts";
import { extensionSource } from "./extension.ts";

export function installHooks({ settings }: { settings?: string } = {}): string {
  const source = extensionSource([...selfCommand(), "hook", "--agent", "pi"], { seat: false });
  return installOwnFile(settingsPath(settings), source, "Pi");
}

export function uninstallHooks({ settings }: { settings?: string } = {}): string {
  return uninstallOwnFile(settingsPath(settings));
}

export function settingsPath(given: string | undefined): string {
  return agentFile(given, "PI_CODING_AGENT_DIR", ".pi/agent", "extensions/agent-stream.js");
}
