import { truncateLine } from "../../base/text/sanitise.ts";
import type { Machine } from "../../monitor/machine.ts";
import type { RemoteArgument } from "../../monitor/ssh/remote-program.ts";
import { UserError } from "../../base/os/errors.ts";
import { printProblem } from "../../base/os/stdio.ts";

/** What agent-stream printed on another machine. Its failure there becomes ours, under the machine's name. */
export async function runRemotely(machine: Machine, args: readonly RemoteArgument[], stdin?: string): Promise<string> {
  return (await outputThere(machine, args, stdin)).printed;
}

/** The same for a command that starts a run, whose warnings are passed on. Resolves to `MACHINE:ID`. */
export async function startRemotely(machine: Machine, args: readonly RemoteArgument[], task?: string): Promise<string> {
  const { printed, remark } = await outputThere(machine, args, task);
  if (remark) await printProblem(`${machine.name}: ${remark}`);
  return `${machine.name}:${printed}`;
}

async function outputThere(
  machine: Machine,
  args: readonly RemoteArgument[],
  stdin?: string,
): Promise<{ printed: string; remark: string }> {
  const { code, stdout, stderr } = await machine.remote!.run(args, stdin);
  const remark = truncateLine(stderr.replace(/^agent-stream: /, ""), 1000).trim();
  if (code === 0) return { printed: truncateLine(stdout, 2000).trim(), remark };
  throw new UserError(`${machine.name}: ${remark || `agent-stream exited with ${code}`}`, code);
}

/** How to hand a task over. Stdin has room for any, but is read like a file: without a BOM and the last line ends. */
export function taskArguments(task: string | undefined): string[] {
  if (task === undefined) return [];
  return /^\uFEFF|[\r\n]$/.test(task) ? ["--task", task] : ["--task-file", "-"];
}
