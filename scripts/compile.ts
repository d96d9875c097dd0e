/** deno task compile [--offline] [--target TRIPLE] [--output FILE] */
import { parseArgs } from "node:util";
import { build } from "./build.ts";
import { task } from "./project.ts";

await task("compile", async () => {
  const { values } = parseArgs({
    args: Deno.args,
    options: { offline: { type: "boolean" }, target: { type: "string" }, output: { type: "string" } },
  });
  await build(values);
});
