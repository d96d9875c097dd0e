import { fold } from "../activity/clean.ts";
import type { Machine } from "../machines/machine.ts";
import type { RemoteArgument } from "../machines/ssh/remote-program.ts";
import { UserError } from "../system/errors.ts";

/** What agent-stream printed on another machine. Its failure there becomes ours, under the machine's name. */
export async function runThere(machine: Machine, args: readonly RemoteArgument[], stdin?: string): Promise<string> {
  const { code, stdout, stderr } = await machine.remote!.run(args, stdin);
  if (code === 0) return fold(stdout, 2000).trim();
  const why = fold(stderr.replace(/^agent-stream: /, ""), 1000).trim() || `agent-stream exited with ${code}`;
  throw new UserError(`${machine.name}: ${why}`, code);
}
