/** Starts a scripted ACP agent, built on the protocol's own SDK, which refuses messages of the wrong shape. */
// The peer runs offline, so importing the SDK here is what puts it in Deno's cache.
import "@agentclientprotocol/sdk";
import { join } from "node:path";
import { projectRoot, type Sandbox } from "./cli.ts";

export type Step =
  | { say: string }
  | { update: object; sessionId?: string }
  /** Asks to run this command, unless the mode is `yolo`, and says "ran", "refused" or "withdrawn". */
  | { run: string }
  /** Sends a request with this method and says the code of the error that comes back. */
  | { request: string }
  | { exit: number }
  | "await-cancel";

export interface PeerScript {
  speaks: (1 | 2)[];
  steps?: Step[];
  /** Refuses an offer of 2 rather than answering 1. */
  refusesNewer?: boolean;
  needsLogin?: boolean;
  /** The first is the one that a session starts with. */
  modes?: string[];
  models?: string[];
  banner?: string;
  /** Stays alive after its stdin closes. */
  lingers?: boolean;
}

const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
const { denoDir } = JSON.parse(new TextDecoder().decode(info.stdout));

export function peerCommand(box: Sandbox, script: PeerScript): string[] {
  const deno = [Deno.execPath(), "run", "-Aq", "--cached-only", "--config", join(projectRoot, "deno.json")];
  const program = join(import.meta.dirname!, "acp-peer-main.ts");
  return ["env", `DENO_DIR=${denoDir}`, ...deno, program, JSON.stringify(script), box.write("peer.log", "")];
}

/** What has happened to the peer, in order: `pid N`, each method it accepted, `stdin closed`, signals. */
export function peerLog(box: Sandbox): string[] {
  return box.read("peer.log").split("\n").filter(Boolean);
}
