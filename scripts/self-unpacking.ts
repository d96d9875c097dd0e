/** The executable for builders that cannot download Deno's compile runtime: launcher.sh, the bundle, and Deno. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { HEADER_SIZE } from "../src/actions/setup/npm-copy.ts";
import { V8_FLAGS } from "./bundle.ts";
import { isNative, type Platform } from "./platforms.ts";
import { exists, installTools, output, root, scratchFolder } from "./project.ts";

/**
 * An agent waits for each hook, and most of a hook's code runs once. Deno keeps only the code that V8 compiles while
 * loading, so `--no-lazy` puts all of it in the cache. The memory that this takes rules it out for a recorder.
 */
const HOOK_V8_FLAGS = "--v8-flags=--no-lazy,--no-sparkplug,--single-threaded";

/** Undoes the launcher's changes to the environment, so that workers see the caller's own. */
const RESTORE_ENVIRONMENT = `for (const [key, saved] of Object.entries(Deno.env.toObject())) {
  const name = key.match(/^AGENT_STREAM_SAVED_(.+)/)?.[1];
  if (!name) continue;
  Deno.env.delete(key);
  if (saved) Deno.env.set(name, saved.slice(1));
  else Deno.env.delete(name);
}
`;

/** Writes the executable to `destination`. The `bundle` folder is used up. For "npm" the runtime is left out. */
export async function writeSelfUnpacking(
  bundle: string,
  platform: Platform | "npm",
  destination: string,
): Promise<void> {
  const app = await packApp(bundle);
  const runtime = platform === "npm"
    ? { name: `runtime-deno-${Deno.version.deno}`, bytes: new Uint8Array() }
    : await packRuntime(platform);
  const values: Record<string, string | number> = {
    APP: app.name,
    APP_START: HEADER_SIZE + 1,
    APP_SIZE: app.bytes.length,
    RUNTIME: runtime.name,
    RUNTIME_START: HEADER_SIZE + app.bytes.length + 1,
    PLATFORM: platform === "npm" ? platform : platform.name,
    V8_FLAGS,
    HOOK_V8_FLAGS,
  };
  const template = await Deno.readTextFile(join(root, "scripts/launcher.sh"));
  const header = new Uint8Array(HEADER_SIZE).fill("\n".charCodeAt(0));
  header.set(new TextEncoder().encode(template.replace(/@([A-Z0-9_]+)@/g, (_, name) => String(values[name]))));
  await Deno.writeFile(destination, new Blob([header, app.bytes, runtime.bytes]).stream(), { mode: 0o755 });
}

/** `name` comes from the content, so different builds share one cache without meeting. */
interface Part {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

async function packApp(bundle: string): Promise<Part> {
  for (const { name } of [...Deno.readDirSync(bundle)]) await hideLazyImports(join(bundle, name));
  const main = join(bundle, "main.js");
  await Deno.writeTextFile(main, RESTORE_ENVIRONMENT + (await Deno.readTextFile(main)).replace(/^#!.*/, ""));
  await Deno.copyFile(main, join(bundle, "hook-main.js"));
  const files = [...Deno.readDirSync(bundle)].map(({ name }) => join(bundle, name)).sort();
  const name = `app-${digest(await new Blob(files.map((file) => Deno.readFileSync(file))).bytes())}`;
  const parent = dirname(bundle);
  await Deno.rename(bundle, join(parent, name));
  await output("tar", ["-czf", "app.tgz", name], { cwd: parent, env: { COPYFILE_DISABLE: "1" } });
  return { name, bytes: await Deno.readFile(join(parent, "app.tgz")) };
}

/** At every start, `deno run` reads each file that an `import("literal")` names. That would double the start-up time. */
async function hideLazyImports(chunk: string): Promise<void> {
  const code = await Deno.readTextFile(chunk);
  await Deno.writeTextFile(chunk, code.replace(/\bimport\((["`]\.\/[\w.-]+\.js["`])\)/g, "import(String($1))"));
}

/** Compressing Deno is most of a build, so the result is kept. */
async function packRuntime(platform: Platform): Promise<Part> {
  const runtime = await findRuntime(platform);
  const { size } = await Deno.stat(runtime);
  const kept = join(root, ".cache/build", `deno-${Deno.version.deno}-${platform.target}-${size}.gz`);
  if (!exists(kept)) {
    using scratch = scratchFolder(dirname(kept));
    const { readable } = await Deno.open(runtime);
    await Deno.writeFile(join(scratch.path, "deno.gz"), readable.pipeThrough(new CompressionStream("gzip")));
    await Deno.rename(join(scratch.path, "deno.gz"), kept);
  }
  const bytes = await Deno.readFile(kept);
  return { name: `runtime-${digest(bytes)}`, bytes };
}

/** This Deno for this machine, and the same version from npm for any other. */
async function findRuntime(platform: Platform): Promise<string> {
  if (isNative(platform)) return Deno.execPath();
  const modules = await installTools(`${platform.runtimePackage}@${Deno.version.deno}`);
  return join(modules, platform.runtimePackage, "deno");
}

/** What a self-unpacking file holds: its runtime, its program as a tar file, and the runtime's folder in the cache. */
export async function readSelfUnpacking(
  file: Uint8Array<ArrayBuffer>,
): Promise<{ runtime: Uint8Array; program: Uint8Array; runtimeFolder: string }> {
  const header = new TextDecoder().decode(file.subarray(0, HEADER_SIZE));
  const programEnd = HEADER_SIZE + Number(header.match(/head -c (\d+)/)?.[1]);
  const gunzip = (bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> =>
    new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).bytes();
  return {
    program: await gunzip(file.subarray(HEADER_SIZE, programEnd)),
    runtime: await gunzip(file.subarray(programEnd)),
    runtimeFolder: header.match(/^_as_runtime=(.+)/m)![1]!,
  };
}

function digest(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}
