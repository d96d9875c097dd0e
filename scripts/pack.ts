/** deno task pack [--dir FOLDER]. For npm/prepare.mjs, --files-only [--with-runtime] writes dist/npm and stops. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import manifest from "../package.json" with { type: "json" };
import { bundleProgram } from "./bundle.ts";
import { buildLibrary } from "./npm/library.ts";
import { findPlatform, type Platform, PLATFORMS } from "./platforms.ts";
import { exists, output, root, scratchFolder, task, TaskError, version, writableFolder } from "./project.ts";
import { writeSelfUnpacking } from "./self-unpacking.ts";

/** Writes the program and the library into `folder`. */
async function buildFiles(folder: string, platform: Platform | "npm"): Promise<void> {
  const pinned: Record<string, string> = manifest.optionalDependencies;
  for (const { runtimePackage: name } of PLATFORMS) {
    if (pinned[name] === Deno.version.deno) continue;
    throw new TaskError(
      `package.json pins ${name} ${pinned[name]}, but this is Deno ${Deno.version.deno}. ` +
        `Use \`npx -y deno@${pinned[name]} task pack\`, or change the pins.`,
    );
  }
  if (exists(folder)) await Deno.remove(folder, { recursive: true });
  await Deno.mkdir(folder, { recursive: true });
  using scratch = scratchFolder(join(root, ".cache/build"));
  const bundle = join(scratch.path, "bundle");
  await bundleProgram(bundle);
  await writeSelfUnpacking(bundle, platform, join(folder, "agent-stream"));
  await buildLibrary(folder);
}

await task("pack", async () => {
  const options = {
    dir: { type: "string" },
    "files-only": { type: "boolean" },
    "with-runtime": { type: "boolean" },
  } as const;
  const { values } = parseArgs({ args: Deno.args, options });
  if (values["files-only"]) {
    return await buildFiles(join(root, "dist/npm"), values["with-runtime"] ? findPlatform(Deno.build.target) : "npm");
  }

  const folder = writableFolder(values.dir ?? join(root, "dist"));
  using stage = scratchFolder(join(root, ".cache/build"));
  await buildFiles(join(stage.path, "dist/npm"), "npm");
  for (const name of ["README.md", "LICENSE"]) await Deno.copyFile(join(root, name), join(stage.path, name));
  // The packed file is built already, so installing it runs no script.
  const packed = { ...manifest, version, scripts: undefined };
  await Deno.writeTextFile(join(stage.path, "package.json"), JSON.stringify(packed, null, 2));
  const file = await output("npm", ["pack", "--pack-destination", folder], { cwd: stage.path });
  console.log(`Packed ${join(folder, file.trim())}`);
});
