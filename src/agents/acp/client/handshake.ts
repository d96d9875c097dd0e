import type * as v1 from "@agentclientprotocol/sdk";
import type * as v2 from "@agentclientprotocol/sdk/experimental/v2";
import { asObject, isObject, type JsonObject } from "../../../base/json/narrow.ts";
import { VERSION } from "../../../base/os/self.ts";

/** What the answer to `initialize` says that we can do. */
export interface Abilities {
  version: 1 | 2;
  resumeMethod: "session/resume" | "session/load" | null;
  canClose: boolean;
}

/** Builds the parameters of `initialize` for both protocols: each ignores the other's, and 2 insists on its own. */
export function buildInitializeParams(protocolVersion: number): v1.InitializeRequest & v2.InitializeRequest {
  const info = { name: "agent-stream", version: VERSION };
  return {
    protocolVersion,
    info,
    capabilities: {},
    clientInfo: info,
    clientCapabilities: {
      fs: { readTextFile: false, writeTextFile: false },
      terminal: false,
      session: { notices: {}, compaction: {} },
    },
  };
}

/** Reads the answer to `initialize`. Null when the agent chose a protocol that we do not speak. */
export function readAbilities(answer: JsonObject): Abilities | null {
  if (answer.protocolVersion === 2) {
    // Resuming and closing come with sessions themselves.
    return { version: 2, resumeMethod: "session/resume", canClose: isObject(asObject(answer.capabilities).session) };
  }
  if (answer.protocolVersion !== 1) return null;
  const { loadSession, sessionCapabilities } = asObject(answer.agentCapabilities);
  const { resume, close } = asObject(sessionCapabilities);
  const resumeMethod = isSupported(resume) ? "session/resume" : isSupported(loadSession) ? "session/load" : null;
  return { version: 1, resumeMethod, canClose: isSupported(close) };
}

function isSupported(capability: unknown): boolean {
  return capability === true || isObject(capability);
}
