import { AcpClient } from "./client/client.ts";
import type { Channel, Dialogue, DialogueOptions } from "../dialogue.ts";
import type { Permission } from "../../model/state/requests.ts";
import { quoted, UserError } from "../../base/os/errors.ts";

const DEFAULT_START_TIMEOUT_MS = 60_000;
const DEFAULT_GRACE_SECONDS = 10;

export interface AcpOptions {
  protocolVersion?: number;
  /** How long the agent may take to be ready for the task. */
  startTimeoutMs?: number;
}

export function acpDialogue(options: AcpOptions, dialogue: DialogueOptions): (channel: Channel) => Dialogue {
  const protocolVersion = options.protocolVersion ?? numberVariable("AGENT_STREAM_ACP_VERSION") ?? 2;
  const startupMs = options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
  return (channel) => new AcpClient(channel, { ...dialogue, protocolVersion, startupMs });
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
