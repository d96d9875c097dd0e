/** Bundles the program into one flat folder, whose entry is main.js. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import { COMMANDS } from "../src/ui/cli/commands/registry.ts";
import { output, root, scratchFolder } from "./project.ts";

/** A recorder runs beside every agent, so V8 is tuned for size. docs/performance.md has what this saves and costs. */
export const V8_FLAGS: string = "--v8-flags=" + [
  // Collect early, and at once: incremental marking falls behind a fast stream.
  "--max-semi-space-size=1",
  "--initial-old-space-size=8",
  "--heap-growing-percent=50",
  "--memory-saver-mode",
  "--no-memory-pool",
  "--no-incremental-marking",
  // Each helper thread keeps a malloc arena of its own, and the top compiler gains nothing on work that is mostly parsing.
  "--single-threaded",
  "--no-turbofan",
].join();

/**
 * Commands that other programs start all the time. The whole program splits into a chunk for each set of commands that
 * share code, and every chunk costs time to load, so each of these also gets a bundle of its own.
 */
const FREQUENT_COMMANDS = ["hook", "render", "state"];

export async function bundleProgram(folder: string): Promise<void> {
  using entries = scratchFolder(join(root, ".cache/build"));
  const sources = {
    all: `import ${source("main.ts")};`,
    ...Object.fromEntries(FREQUENT_COMMANDS.map((name) => [name, commandEntry(name)])),
  };
  for (const [name, code] of Object.entries(sources)) {
    const entry = join(entries.path, `${name}.entry.ts`);
    await Deno.writeTextFile(entry, code);
    // Splitting keeps what `await import()` loads, and the `node:` modules it needs, out of start-up.
    const args = ["bundle", "--code-splitting", "--outdir", folder, entry];
    await output(Deno.execPath(), args, { env: { NO_COLOR: "1" } });
  }
  await shrink(folder);
  const choices = FREQUENT_COMMANDS.map((name) => `Deno.args[0] === "${name}" ? import("./${name}.entry.js") : `);
  const start = `await (${choices.join("")}import("./all.entry.js"));`;
  // `buildName` reads this checksum.
  await Deno.writeTextFile(join(folder, "main.js"), `${start}\n// ${checksum()}\n`);
}

/** Of the source, because the bundle's names depend on where the checkout and Deno's cache are. */
function checksum(): string {
  const filesIn = (folder: string): string[] =>
    [...Deno.readDirSync(join(root, folder))].filter(({ name }) => !name.startsWith("."))
      .flatMap(({ name, isDirectory }) => isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`);
  const hash = createHash("sha256");
  for (const path of ["main.ts", "deno.json", "deno.lock", ...filesIn("src").sort()]) {
    hash.update(`${path}\0`).update(Deno.readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

/** Not `--minify`: it inlines a `using` variable that is read once, and the file or lock is then never let go. */
async function shrink(folder: string): Promise<void> {
  for (const { name } of Deno.readDirSync(folder)) {
    if (!name.endsWith(".js")) continue;
    const path = join(folder, name);
    const options = { format: "esm", minifyWhitespace: true, minifyIdentifiers: true } as const;
    await Deno.writeTextFile(path, (await esbuild.transform(await Deno.readTextFile(path), options)).code);
  }
  await esbuild.stop();
}

function commandEntry(name: string): string {
  return `import { runCommand, runProgram } from ${source("src/ui/cli/program.ts")};
import { command } from ${source(`src/ui/cli/commands/${name}.ts`)};
import ${source("src/base/os/self.ts")};
const listing = { summary: ${JSON.stringify(COMMANDS.get(name)!.summary)}, load: async () => ({ command }) };
Deno.exit(await runProgram(() => runCommand("${name}", listing, Deno.args.slice(1))));`;
}

function source(path: string): string {
  return JSON.stringify(pathToFileURL(join(root, path)).href);
}
