import type { Seat } from "../../store/config/roster-file.ts";
import type { RunEntry } from "../../monitor/entry.ts";
import { ProcessTree } from "../../base/processes/process-tree.ts";

const PROMPTING_SHELL = /^-?(\S*\/)?(sh|bash|dash|zsh|fish|ksh|t?csh)( -[il]+)*$/;

/** Whether an interactive seat's agent has gone and left a shell prompt, as `claude; exec bash` would. */
export function isOnlyAShell({ interactive, command }: Seat, { snapshot }: RunEntry): boolean {
  const beat = snapshot?.heartbeat?.beat;
  if (!interactive || !beat || PROMPTING_SHELL.test(command?.join(" ") ?? "")) return false;
  const pids = ProcessTree.abandoned(beat, null, []).sample().map(({ pid }) => pid);
  if (pids.length === 0) return false;
  try {
    const { stdout } = new Deno.Command("ps", { args: ["-o", "args=", "-p", pids.join()] }).outputSync();
    return new TextDecoder().decode(stdout).trim().split("\n").every((line) => PROMPTING_SHELL.test(line.trim()));
  } catch {
    return false;
  }
}
