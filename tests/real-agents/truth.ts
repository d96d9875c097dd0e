/** Runs a real agent once, for tests of what its record then says. */
import type { AgentSandbox } from "./harness.ts";

/** Runs the default command under `--check`, with these flags of the agent's own. */
export async function checkedRun(box: AgentSandbox, agent: string, flags: string[] = []) {
  const own = flags.flatMap((flag) => ["--agent-arg", flag]);
  const { code } = await box.run(["run", "--check", "--id", "r", "--agent", agent, ...own, "Review calc.py."]);
  const display = box.read(box.record("r", "display.txt"));
  return { code, state: box.state("r"), display };
}
