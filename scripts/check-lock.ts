/** Deno writes tarball addresses into deno.lock when it installs through a mirror, which would break everyone else. */
import { join } from "node:path";
import { root, task, TaskError } from "./project.ts";

await task("check", async () => {
  const address = (await Deno.readTextFile(join(root, "deno.lock"))).match(/https?:\/\/[^"]+/)?.[0];
  if (address) throw new TaskError(`deno.lock names a registry (${address}). Delete its "tarball" fields.`);
});
