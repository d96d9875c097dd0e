import { AcpClient } from "./client/client.ts";
import type { Channel, Dialogue, DialogueOptions } from "../dialogue.ts";
import type { Permission } from "../../model/state/requests.ts";
import { quoted, UserError } from "../../base/os/errors.ts";

const DEFAULT_START_TIMEOUT_MS = 60_000;
const DEFAULT_GRACE_SECONDS = 10;

export function acpDialogue(channel: Channel, options: DialogueOptions): Dialogue {
  const protocolVersion = options.protocolVersion ?? numberVariable("AGENT_STREAM_ACP_VERSION") ?? 2;
  return new AcpClient(channel, {
    ...options,
    protocolVersion,
    startupMs: options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS,
  });
}

export function acpGraceMs(): number {
  return (numberVariable("AGENT_STREAM_ACP_GRACE") ?? DEFAULT_GRACE_SECONDS) * 1000;
}

/** A misspelt "deny" is an error: falling back to the default would allow everything. */
export function defaultAcpPermission(choices: readonly Permission[]): Permission {
  const wanted = Deno.env.get("AGENT_STREAM_ACP_PERMISSION") || "allow";
  const permission = choices.find((choice) => choice === wanted);
  if (permission) return permission;
  throw new UserError(`AGENT_STREAM_ACP_PERMISSION is ${quoted(wanted)}. Set it to one of: ${choices.join(", ")}.`);
}

function numberVariable(name: string): number | null {
  const value = Deno.env.get(name) ?? "";
  return /^\d+(\.\d+)?$/.test(value) ? Number(value) : null;
}
