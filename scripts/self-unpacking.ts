/** The executable for builders that cannot download Deno's compile runtime: launcher.sh, the bundle, and this Deno. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { exists, output, root, scratchFolder } from "./project.ts";

/** Undoes the launcher's changes to the environment, so that workers see the caller's own. */
const RESTORE_ENVIRONMENT = `for (const [key, saved] of Object.entries(Deno.env.toObject())) {
  const name = key.match(/^AGENT_STREAM_SAVED_(.+)/)?.[1];
  if (!name) continue;
  Deno.env.delete(key);
  if (saved) Deno.env.set(name, saved.slice(1));
  else Deno.env.delete(name);
}
`;

/** The header is padded to a fixed size, because it holds the offsets of what follows it. */
const HEADER_SIZE = 8192;

/** Writes the executable to `destination`. The `bundle` folder is used up. */
export async function writeSelfUnpacking(bundle: string, v8Flags: string, destination: string): Promise<void> {
  const app = await packApp(bundle);
  const runtime = await packRuntime();
  const values: Record<string, string | number> = {
    APP: app.name,
    APP_START: HEADER_SIZE + 1,
    APP_SIZE: app.bytes.length,
    RUNTIME: runtime.name,
    RUNTIME_START: HEADER_SIZE + app.bytes.length + 1,
    V8_FLAGS: v8Flags,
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
  await Deno.writeTextFile(chunk, code.replace(/\bimport\(("\.\/[\w.-]+\.js")\)/g, "import(String($1))"));
}

/** Compressing Deno is most of a build, so the result is kept. */
async function packRuntime(): Promise<Part> {
  const { size } = await Deno.stat(Deno.execPath());
  const kept = join(root, ".cache/build", `deno-${Deno.version.deno}-${Deno.build.target}-${size}.gz`);
  if (!exists(kept)) {
    using scratch = scratchFolder(dirname(kept));
    const { readable } = await Deno.open(Deno.execPath());
    await Deno.writeFile(join(scratch.path, "deno.gz"), readable.pipeThrough(new CompressionStream("gzip")));
    await Deno.rename(join(scratch.path, "deno.gz"), kept);
  }
  const bytes = await Deno.readFile(kept);
  return { name: `runtime-${digest(bytes)}`, bytes };
}

function digest(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}
