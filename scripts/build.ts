/** Builds the one executable, and proves that it starts before it replaces the previous one. */
import { dirname, join, relative, resolve } from "node:path";
import { bundleProgram } from "./bundle.ts";
import { distExecutable, output, root, scratchFolder, TaskError, version } from "./project.ts";
import { writeSelfUnpacking } from "./self-unpacking.ts";

/** A recorder runs beside every agent, so V8 is tuned for size. docs/performance.md has what this saves and costs. */
const V8_FLAGS = "--v8-flags=" + [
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

export interface BuildOptions {
  /** A Deno target triple. Default: this machine's. */
  target?: string;
  /** Build the self-unpacking file without trying `deno compile`. */
  offline?: boolean;
  output?: string;
}

/** Returns the path of the executable. */
export async function build(options: BuildOptions = {}): Promise<string> {
  const { target = Deno.build.target, offline = false } = options;
  const destination = resolve(options.output ?? distExecutable);
  const native = target === Deno.build.target;
  using scratch = scratchFolder(dirname(destination));
  const bundle = join(scratch.path, "bundle");
  const candidate = join(scratch.path, "agent-stream");

  await bundleProgram(bundle);
  const compiled = !offline && await denoCompile(bundle, target, candidate);
  if (!compiled) {
    if (!native) {
      throw new TaskError(
        `building for ${target} needs a download of its runtime. Go online, or build on that machine.`,
      );
    }
    if (!offline) {
      console.error("Deno's compile runtime cannot be downloaded; building the self-unpacking file instead.");
    }
    await writeSelfUnpacking(bundle, V8_FLAGS, candidate);
  }
  if (native) await checkStarts(candidate);
  await Deno.rename(candidate, destination);

  const megabytes = Math.round((await Deno.stat(destination)).size / 1e6);
  const facts = [
    compiled ? "deno compile" : "self-unpacking",
    target,
    `${megabytes} MB`,
    native ? "checked" : "unchecked",
  ];
  console.error(`Built ${relative(Deno.cwd(), destination)} (${facts.join(", ")})`);
  return destination;
}

/** The executable that tests and benchmarks use: AGENT_STREAM_BIN, else a fresh build. */
export async function executableUnderTest(): Promise<string> {
  const given = Deno.env.get("AGENT_STREAM_BIN");
  return given ? resolve(given) : await build();
}

function deno(...args: string[]): Promise<string> {
  return output(Deno.execPath(), args, { env: { NO_COLOR: "1" } });
}

/** False when the runtime could not be downloaded. Any other failure is a real one. */
async function denoCompile(bundle: string, target: string, destination: string): Promise<boolean> {
  const flags = ["-A", "--no-config", "--no-lock", "--no-check", V8_FLAGS, "--target", target];
  try {
    await deno("compile", ...flags, "--output", destination, join(bundle, "main.js"));
    return true;
  } catch (error) {
    if (error instanceof TaskError && /denort-\S+\.zip/.test(error.message)) return false;
    throw error;
  }
}

/** `deno compile` can exit 0 and produce plain Deno (given a wrong DENORT_BIN), so only running the result tells. */
async function checkStarts(executable: string): Promise<void> {
  const env = { XDG_CACHE_HOME: join(root, ".cache/test") };
  const printed = (await output(executable, ["--version"], { env })).trim();
  if (printed !== `agent-stream ${version}`) {
    throw new TaskError(`the build answered --version with ${JSON.stringify(printed)}, not "agent-stream ${version}".`);
  }
}
