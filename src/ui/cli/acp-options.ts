import type { AcpOptions } from "../../agents/acp/options.ts";
import type { Flags } from "./command.ts";
import { countFlag, durationFlag } from "./values.ts";

export const ACP_OPTIONS = {
  "protocol-version": {
    value: "N",
    help: "The ACP version to offer (default: 2, falling back to 1)",
    choices: ["1", "2"],
  },
  "start-timeout": { value: "DURATION", help: "How long an ACP agent may take to be ready (default: 1m)" },
} as const;

export function acpOptionsFrom(flags: Flags<typeof ACP_OPTIONS>): AcpOptions {
  return {
    protocolVersion: countFlag("protocol-version", flags["protocol-version"]),
    startTimeoutMs: durationFlag("start-timeout", flags["start-timeout"]),
  };
}
