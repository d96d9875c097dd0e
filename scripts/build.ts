/** Builds the one executable, and proves that it starts before it replaces the previous one. */
import { dirname, join, relative, resolve } from "node:path";
import { bundleProgram, V8_FLAGS } from "./bundle.ts";
import { checkBuild } from "./check-build.ts";
import { findPlatform } from "./platforms.ts";
import { distExecutable, output, scratchFolder, TaskError } from "./project.ts";
import { writeSelfUnpacking } from "./self-unpacking.ts";

export interface BuildOptions {
  /** A platform's name or its Deno target triple. Default: this machine's. */
  target?: string;
  /** Build the self-unpacking file without trying `deno compile`. */
  offline?: boolean;
  output?: string;
}

/** Returns the path of the executable. */
export async function build(options: BuildOptions = {}): Promise<string> {
  const { target = Deno.build.target, offline = false } = options;
  const destination = resolve(options.output ?? distExecutable);
  const platform = findPlatform(target);
  using scratch = scratchFolder(dirname(destination));
  const bundle = join(scratch.path, "bundle");
  const candidate = join(scratch.path, "agent-stream");

  await bundleProgram(bundle);
  const compiled = !offline && await denoCompile(bundle, platform.target, candidate);
  if (!compiled) {
    if (!offline) {
      console.error("Deno's compile runtime cannot be downloaded; building the self-unpacking file instead.");
    }
    await writeSelfUnpacking(bundle, platform, candidate);
  }
  const evidence = await checkBuild(candidate, platform);
  await Deno.rename(candidate, destination);

  const megabytes = Math.round((await Deno.stat(destination)).size / 1e6);
  const facts = [
    compiled ? "deno compile" : "self-unpacking",
    platform.name,
    `${megabytes} MB`,
    evidence,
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
