import { system } from "./current.ts";

let holder: Deno.ChildProcess | null = null;

/** Keeps the machine from idle sleep, or lets it sleep again. The hold ends with this process at the latest. */
export function stayAwake(isWanted: boolean): void {
  try {
    if (!isWanted) {
      const held = holder;
      holder = null;
      return held?.kill();
    }
    const [program, ...args] = system.stayAwakeCommand(Deno.pid) ?? [];
    if (holder || !program || Deno.env.get("AGENT_STREAM_STAY_AWAKE") === "0") return;
    holder = new Deno.Command(program, { args, cwd: "/", stdin: "null", stdout: "null", stderr: "null" }).spawn();
    holder.unref();
  } catch {
    // The work goes on without it.
  }
}
