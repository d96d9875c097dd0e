import project from "../../../deno.json" with { type: "json" };
import { DETACHED, TREE_VARIABLE } from "../processes/tree-variable.ts";

export const VERSION: string = project.version;

/** Set for a command that comes over ssh and starts agents or looks for them. It then asks the login shell where they are. */
export const FROM_LOGIN = "AGENT_STREAM_FROM_LOGIN";

let build: string | undefined;

/**
 * The version and a mark of this build, as in `0.2.0+1c9f03ab`. The mark is the checksum that ends the bundle's first
 * file, so it is the same for one source on every system and in every form of executable.
 */
export function buildName(): string {
  try {
    const mark = (): string | undefined =>
      /\n\/\/ ([0-9a-f]{8})[0-9a-f]{56}\n/.exec(Deno.readTextFileSync(new URL(Deno.mainModule)))?.[1];
    return build ??= `${VERSION}+${mark() ?? "source"}`;
  } catch {
    return VERSION;
  }
}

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
