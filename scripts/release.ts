/** deno task release [PLATFORM...] [--offline] [--dir FOLDER] */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "./build.ts";
import { findPlatform, PLATFORMS } from "./platforms.ts";
import { exists, root, task, version, writableFolder } from "./project.ts";

await task("release", async () => {
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: { offline: { type: "boolean" }, dir: { type: "string" } },
  });
  const chosen = positionals.length > 0 ? new Set(positionals.map(findPlatform)) : PLATFORMS;
  const folder = writableFolder(values.dir ?? join(root, "dist/release"));

  // A file from an earlier release must not pass for part of this one.
  for (const name of ["SHA256SUMS", ...PLATFORMS.map(({ name }) => `agent-stream-${name}`)]) {
    if (exists(join(folder, name))) await Deno.remove(join(folder, name));
  }
  let sums = "";
  for (const { name: target } of chosen) {
    const name = `agent-stream-${target}`;
    const built = await build({ target, offline: values.offline, output: join(folder, name) });
    sums += `${createHash("sha256").update(await Deno.readFile(built)).digest("hex")}  ${name}\n`;
  }
  await Deno.writeTextFile(join(folder, "SHA256SUMS"), sums);
  console.log(`agent-stream ${version} and its SHA256SUMS are in ${folder}`);
});
