import project from "../../../deno.json" with { type: "json" };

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
