/** Bundles the program into one flat folder, whose entry is main.js. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as rolldown from "rolldown";
import { COMMANDS } from "../src/ui/cli/commands/registry.ts";
import { output, root, scratchFolder, TaskError } from "./project.ts";

/** A recorder runs beside every agent, so V8 is tuned for size. docs/performance.md has what this saves and costs. */
export const V8_FLAGS: string = "--v8-flags=" + [
  // Collect early, and at once: incremental marking falls behind a fast stream.
  "--max-semi-space-size=1",
  "--initial-old-space-size=8",
  "--heap-growing-percent=50",
  "--memory-saver-mode",
  "--no-memory-pool",
  "--no-incremental-marking",
  "--expose-gc",
  // Each helper thread keeps a malloc arena of its own, and the top compiler gains nothing on work that is mostly parsing.
  "--single-threaded",
  "--no-turbofan",
].join();

/** The bundle for whatever needs the list of commands: the help, a mistyped name and `complete`. */
const WHOLE = "all";
const EARLY_REQUIRE = /^import \{ createRequire as \w+ \} from "node:module";\nvar __require = .*$/m;

/**
 * Each command gets a bundle of its own. In one shared bundle a command would load a file for every set of commands
 * that it shares code with: over a hundred for `list`, and a fifth of its time.
 */
export async function bundleProgram(folder: string): Promise<void> {
  using scratch = scratchFolder(join(root, ".cache/build"));
  const commands = [...COMMANDS.keys()].filter((name) => name !== "complete");
  const names = [WHOLE, ...commands];
  const entry = (name: string): string => join(scratch.path, `${name}.ts`);
  for (const name of names) await Deno.writeTextFile(entry(name), entrySource(name));
  // Deno resolves the imports. Splitting keeps what `await import()` loads out of start-up.
  const split = join(scratch.path, "split");
  const args = ["bundle", "--code-splitting", "--outdir", split, ...names.map(entry)];
  await output(Deno.execPath(), args, { env: { NO_COLOR: "1" } });
  for (const name of names) await joinChunks(join(split, `${name}.js`), folder);

  const loaders = commands.map((name) => `  ["${name}", () => import("./${name}.entry.js")],\n`).join("");
  const main = `const entries = new Map([\n${loaders}]);
const args = Deno.args[0] === "help" && entries.has(Deno.args[1]) ? [Deno.args[1], "--help"] : Deno.args;
const { start } = await (entries.get(args[0])?.() ?? import("./${WHOLE}.entry.js"));
Deno.exit(await start(args));`;
  // `buildName` reads this checksum.
  await Deno.writeTextFile(join(folder, "main.js"), `${main}\n// ${checksum()}\n`);
}

/** It exports `start` for main.js to await: an entry that awaited it could share no code with what it loads later. */
function entrySource(name: string): string {
  if (name === WHOLE) {
    return `export { main as start } from ${source("src/ui/cli/commands/main.ts")};`;
  }
  return `import { runCommand, runProgram } from ${source("src/ui/cli/program.ts")};
import { command } from ${source(`src/ui/cli/commands/${name}.ts`)};
const listing = { summary: ${JSON.stringify(COMMANDS.get(name)!.summary)}, load: async () => ({ command }) };
export const start = (args) => runProgram(() => runCommand("${name}", listing, args.slice(1)));`;
}

/** Puts all that an entry needs at its start into one file, which Deno's bundler cannot, and drops what it never uses. */
async function joinChunks(input: string, dir: string): Promise<void> {
  const { output: files } = await rolldown.build({
    input,
    external: /^node:/,
    preserveEntrySignatures: "allow-extension",
    // No module here is imported only for what loading it does.
    treeshake: { moduleSideEffects: false },
    logLevel: "silent",
    plugins: [{ name: "late-require", transform: { filter: { code: EARLY_REQUIRE }, handler: delayRequire } }],
    output: {
      dir,
      entryFileNames: "[name].entry.js",
      chunkFileNames: "chunk-[hash].js",
      // No rewriting: a minifier has been seen to inline a `using` variable, whose lock was then never let go.
      minify: { compress: false, mangle: true },
    },
  });
  if (files[0].imports.includes("node:module")) throw new TaskError(`${input} would load node:module at every start.`);
}

/** For the sake of one CommonJS library, Deno's bundler has every command load `node:module`, which takes 20 ms. */
function delayRequire(code: string): string {
  const late = 'var __require = (id) => process.getBuiltinModule("node:module").createRequire(import.meta.url)(id);';
  return code.replace(EARLY_REQUIRE, late);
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

function source(path: string): string {
  return JSON.stringify(pathToFileURL(join(root, path)).href);
}
