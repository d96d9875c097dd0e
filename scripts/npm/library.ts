/** Builds src/mod.ts for the npm package: one file for Deno, one for Node, and their types. */
import { dirname, join, relative } from "node:path";
import * as esbuild from "esbuild";
import config from "../../deno.json" with { type: "json" };
import { installTools, output, root, scratchFolder } from "../project.ts";

const TYPESCRIPT = "typescript@7.1.2";

export async function buildLibrary(folder: string): Promise<void> {
  const forDeno = join(folder, "mod.js");
  await output(Deno.execPath(), ["bundle", "--output", forDeno, "src/mod.ts"], { env: { NO_COLOR: "1" } });
  await esbuild.build({
    entryPoints: [forDeno],
    outfile: join(folder, "mod.node.js"),
    inject: [join(import.meta.dirname!, "deno-on-node.ts")],
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node22",
    absWorkingDir: root,
  });
  await esbuild.stop();
  await writeTypes(join(folder, "types"));
}

/** Not `deno bundle --declaration`: it is slow, and its result imports files that it does not write. */
async function writeTypes(folder: string): Promise<void> {
  const modules = await installTools(TYPESCRIPT, config.imports.valibot.replace("npm:", ""));
  const valibot = join(modules, "valibot/dist/index.d.mts");
  using scratch = scratchFolder(join(root, ".cache/build"));
  const compilerOptions = {
    ...config.compilerOptions,
    target: "esnext",
    module: "preserve",
    types: [],
    paths: { valibot: [valibot] },
    // `deno task check` does the checking, with Deno's own types.
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: root,
    outDir: scratch.path,
  };
  const project = join(scratch.path, "tsconfig.json");
  await Deno.writeTextFile(project, JSON.stringify({ compilerOptions, files: [join(root, "src/mod.ts")] }));
  await output("node", [join(modules, "typescript/bin/tsc"), "--project", project]);

  // Only what mod.d.ts leads to is kept. The set grows as it is walked.
  const needed = new Set(["mod.d.ts"]);
  for (const name of needed) {
    const declared = await Deno.readTextFile(join(scratch.path, "src", name));
    const text = declared.replace(/(from |import\()"(?:valibot|(\.[^"]+)\.ts)"/g, (_, before, path) => {
      if (!path) return `${before}"./${relative(dirname(name), "valibot.js")}"`;
      needed.add(join(dirname(name), `${path}.d.ts`));
      return `${before}"${path}.js"`;
    });
    await Deno.mkdir(dirname(join(folder, name)), { recursive: true });
    await Deno.writeTextFile(join(folder, name), text);
  }
  // Some of our types are inferred from its schemas. Its code is in the bundle, so it is no dependency.
  const licence = await Deno.readTextFile(join(modules, "valibot/LICENSE.md"));
  await Deno.writeTextFile(join(folder, "valibot.d.ts"), `/*\n${licence}*/\n${await Deno.readTextFile(valibot)}`);
}
