/** deno task test [FILE_OR_FOLDER...] [deno test flags] */
import { executableUnderTest } from "./build.ts";
import { run, task } from "./project.ts";

await task("test", async () => {
  const env = { AGENT_STREAM_BIN: await executableUnderTest() };
  const flags = ["-A", "--no-check", "--parallel", "--ignore=tests/real-agents,tests/bench,.cache,dist,fixtures"];
  return await run(Deno.execPath(), ["test", ...flags, ...Deno.args], { env });
});
