import { truncateLine } from "../../base/text/sanitise.ts";
import type { Machine } from "../../monitor/machine.ts";
import type { RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { Refusal } from "./refusal.ts";

/** What agent-stream on another machine said it did. It may be any release, so its words are all that is known. */
export interface Relayed {
  kind: "relayed";
  text: string;
  /** Its warnings, or "". */
  warning: string;
}

/** How every release words it when someone else answered first. */
const ALREADY_ANSWERED = /^request \S+ (has been answered already|was already (allowed|denied|answered))\./;

/** Runs agent-stream on another machine. Its failure there becomes our refusal, under the machine's name. */
export async function runRemotely(machine: Machine, args: readonly RemoteArgument[], stdin?: string): Promise<Relayed> {
  const { code, stdout, stderr } = await machine.remote!.run(args, stdin);
  const warning = truncateLine(stderr.replace(/^agent-stream: /, ""), 1000).trim();
  if (code === 0) return { kind: "relayed", text: truncateLine(stdout, 2000).trim(), warning };
  const message = `${machine.name}: ${warning || `agent-stream exited with ${code}`}`;
  throw new Refusal(ALREADY_ANSWERED.test(warning) ? "already-answered" : "refused-remotely", message, code);
}
