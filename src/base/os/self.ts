import project from "../../../deno.json" with { type: "json" };
import { DETACHED, TREE_VARIABLE } from "../processes/process-tree.ts";

export const VERSION: string = project.version;

// The self-unpacking executable names itself here. A worker has no use for that, so it is taken out at once.
const launcher = Deno.env.get("AGENT_STREAM_LAUNCHER");
Deno.env.delete("AGENT_STREAM_LAUNCHER");

/** The command that starts this same program again, however it was built. */
export function selfCommand(): string[] {
  if (launcher) return [launcher];
  if (Deno.build.standalone) return [Deno.execPath()];
  return [Deno.execPath(), "run", "-A", "-q", decodeURIComponent(new URL(Deno.mainModule).pathname)];
}

/** Starts this program again in a session of its own, outside the process tree of any run. `environment` replaces ours. */
export function spawnSelf(
  args: string[],
  pipes: "piped" | "null",
  cwd?: string,
  environment?: Record<string, string>,
): Deno.ChildProcess {
  const [program, ...before] = selfCommand();
  const stdio = { stdin: pipes, stdout: pipes, stderr: "null" } as const;
  const env = { ...environment, [TREE_VARIABLE]: DETACHED };
  const clearEnv = environment !== undefined;
  return new Deno.Command(program!, { args: [...before, ...args], cwd, env, clearEnv, detached: true, ...stdio })
    .spawn();
}
