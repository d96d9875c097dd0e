/** What every task script shares: where things are, and how to run a program and to fail. */
import { join, resolve } from "node:path";
import config from "../deno.json" with { type: "json" };

export const root: string = resolve(import.meta.dirname!, "..");
export const version: string = config.version;
export const distExecutable: string = join(root, "dist/agent-stream");

/** A failure that its message explains in full. */
export class TaskError extends Error {}

/** Runs a task's body and exits with its status. The body's own clean-up has run by then. */
export async function task(name: string, body: () => Promise<number | void>): Promise<never> {
  try {
    Deno.exit(await body() ?? 0);
  } catch (error) {
    const isUsage = error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS");
    if (!(error instanceof TaskError) && !isUsage) throw error;
    console.error(`${name}: ${error.message}`);
    Deno.exit(1);
  }
}

function start(program: string, options: Deno.CommandOptions): Deno.ChildProcess {
  try {
    return new Deno.Command(program, { cwd: root, stdin: "null", ...options }).spawn();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) throw new TaskError(`${program} was not found. Install it and retry.`);
    throw error;
  }
}

/** Runs a program on this terminal and returns its exit status. */
export async function run(program: string, args: string[], options: Deno.CommandOptions = {}): Promise<number> {
  return (await start(program, { args, ...options }).status).code;
}

/** Runs a program quietly and returns its stdout. A failure carries its stderr. */
export async function output(program: string, args: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const result = await start(program, { args, stdout: "piped", stderr: "piped", ...options }).output();
  const decoder = new TextDecoder();
  if (result.success) return decoder.decode(result.stdout);
  throw new TaskError(`${program} ${args[0]} exited ${result.code}:\n${decoder.decode(result.stderr).trimEnd()}`);
}

export function exists(path: string): boolean {
  try {
    Deno.statSync(path);
    return true;
  } catch {
    return false;
  }
}

/** A temporary folder inside `parent`, so that a finished file can be renamed into place. */
export function scratchFolder(parent: string): { path: string } & Disposable {
  Deno.mkdirSync(parent, { recursive: true });
  const path = Deno.makeTempDirSync({ dir: parent, prefix: ".partial-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Installs exact versions of npm packages, for whatever system they are, and returns their node_modules. It is kept. */
export async function installTools(...packages: string[]): Promise<string> {
  const folder = join(root, ".cache/build", packages.join("+").replaceAll("/", "-"));
  if (!exists(folder)) {
    using scratch = scratchFolder(join(root, ".cache/build"));
    const prefix = join(scratch.path, "tools");
    // Inside `npm install -g`, "global" is inherited.
    const flags = ["--global=false", "--force", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"];
    await output("npm", ["install", "--prefix", prefix, ...flags, ...packages]);
    await Deno.rename(prefix, folder).catch((error) => {
      if (!exists(folder)) throw error;
    });
  }
  return join(folder, "node_modules");
}

/** Makes the folder that --dir names, and returns its full path. Throws if it cannot be written to. */
export function writableFolder(given: string): string {
  // Tasks run in the project's folder; INIT_CWD is where the user typed the command.
  const folder = resolve(Deno.env.get("INIT_CWD") ?? ".", given);
  try {
    scratchFolder(folder)[Symbol.dispose]();
  } catch {
    throw new TaskError(`cannot write to ${folder}. Name another folder with --dir.`);
  }
  return folder;
}
