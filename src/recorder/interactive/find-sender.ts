import type { ProcessId } from "../../base/processes/process-tree.ts";
import type { InteractiveAdapter } from "../../agents/interactive/adapter.ts";
import { ancestry, commandLine } from "../../base/processes/lookup.ts";
import { basename } from "../../base/os/paths.ts";

const SHELL = /^-?(sh|bash|dash|ash|zsh|ksh|fish)$/;
const PASSES_ON = /^(env|timeout|nice|time|agent-stream)$/;

export interface Sender {
  id: ProcessId;
  agent: string;
  /** Whether it is known to be the agent's program, and not merely whatever ran the hook. */
  recognised: boolean;
}

/** Finds the process that a hook speaks for: the agent beyond any shells, else the nearest more than `sh -c`. */
export function findSender(agent: string, adapter: InteractiveAdapter): Sender | null {
  let fallback: ProcessId | null = null;
  let nearest: ProcessId | null = null;
  for (const { pid, parent, started } of ancestry(Deno.ppid)) {
    const id = { pid, started };
    const [program = "", ...args] = commandLine(pid);
    const isShell = SHELL.test(basename(program));
    // A subshell looks just like its script, but may last no longer than the hook.
    if (isShell && args.some(Boolean) && commandLine(parent).join() === [program, ...args].join()) continue;
    if (adapter.isProgram([program, ...args])) return { id, agent, recognised: true };
    const passesOn = PASSES_ON.test(basename(program)) || (isShell && /^-[a-z]*c[a-z]*$/.test(args[0] ?? ""));
    nearest ??= id;
    if (!passesOn) fallback ??= id;
    if (!passesOn && !isShell) break;
  }
  const id = fallback ?? nearest;
  return id && { id, agent, recognised: false };
}
