/** deno task test [FILE_OR_FOLDER...] [deno test flags] */
import { executableUnderTest } from "./build.ts";
import { run, task } from "./project.ts";

await task("test", async () => {
  // Most tests wait for other processes, so one file for each core would leave the cores idle.
  const jobs = Deno.env.get("DENO_JOBS") ?? String(Math.min(2 * navigator.hardwareConcurrency, 16));
  const env = { AGENT_STREAM_BIN: await executableUnderTest(), DENO_JOBS: jobs };
  const flags = ["-A", "--no-check", "--parallel", "--ignore=tests/real-agents,tests/bench,.cache,dist,fixtures"];
  return await run(Deno.execPath(), ["test", ...flags, ...Deno.args], { env });
});
