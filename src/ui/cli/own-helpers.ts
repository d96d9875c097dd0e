import { findEnclosingAgent } from "../../recorder/interactive/enclosing-agent.ts";
import { locateHelpers } from "../../store/record/locate.ts";

/** The records that `--mine` means: of the runs started by the run, headless or interactive, that this command is in. */
export function ownHelpers(): string[] {
  return locateHelpers(Deno.env.get("AGENT_STREAM_PARENT") || findEnclosingAgent());
}
