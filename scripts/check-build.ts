/** Proves that a built file is our program, for the platform that it claims. */
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { isNative, type Platform, readBinaryPlatform } from "./platforms.ts";
import { exists, output, root, scratchFolder, TaskError, version } from "./project.ts";
import { readSelfUnpacking } from "./self-unpacking.ts";

/** A variable's name, which no minifier changes. */
const OUR_PROGRAM = "AGENT_STREAM_HOME";
/** From Deno's own help, which the runtime of `deno compile` has no use for. */
const PLAIN_DENO = "A modern JavaScript and TypeScript runtime";
/** Where Debian's libc6-arm64-cross puts its libraries. */
const ARM64_LIBRARIES = "/usr/aarch64-linux-gnu";

/** Runs the file where this machine can, and reads it otherwise. Returns which was done. Throws on a wrong build. */
export async function checkBuild(executable: string, platform: Platform): Promise<string> {
  if (isNative(platform)) {
    await checkVersion(executable, { XDG_CACHE_HOME: join(root, ".cache/test") });
    return "run here";
  }
  await checkContents(executable, platform);
  if (platform.name !== "linux-arm64" || Deno.build.os !== "linux") return "contents checked, not run";
  if (!findQemu()) return "contents checked, not run: install qemu-user-static and libgcc-s1-arm64-cross";
  using scratch = scratchFolder(join(root, ".cache/build"));
  const { program, env } = await emulateArm64(executable, scratch.path);
  await checkVersion(program, env);
  return "run under qemu";
}

/** `deno compile` can exit 0 and produce plain Deno, given a wrong DENORT_BIN. */
async function checkVersion(program: string, env: Record<string, string>): Promise<void> {
  const printed = (await output(program, ["--version"], { env })).trim();
  if (printed !== `agent-stream ${version}`) {
    throw new TaskError(`the build answered --version with ${JSON.stringify(printed)}, not "agent-stream ${version}".`);
  }
}

/** Throws unless the file holds our program, and a runtime for this platform that will start it. */
export async function checkContents(executable: string, platform: Platform): Promise<void> {
  const file = await Deno.readFile(executable);
  const { runtime, program } = isScript(file) ? await readSelfUnpacking(file) : { runtime: file, program: file };
  const found = readBinaryPlatform(runtime);
  if (found !== platform.name) {
    throw new TaskError(`the build for ${platform.name} holds a runtime for ${found ?? "an unknown system"}.`);
  }
  if (!includes(program, OUR_PROGRAM) || (!isScript(file) && includes(file, PLAIN_DENO))) {
    throw new TaskError(`the build for ${platform.name} is plain Deno. Unset DENORT_BIN, or use --offline.`);
  }
}

/** The qemu that can run Linux arm64 programs here, if it and their libraries are installed. */
export function findQemu(): string | undefined {
  if (!exists(join(ARM64_LIBRARIES, "lib/libgcc_s.so.1"))) return undefined;
  const folders = (Deno.env.get("PATH") ?? "").split(":");
  return folders.flatMap((at) => [join(at, "qemu-aarch64-static"), join(at, "qemu-aarch64")]).find(exists);
}

/** Prepares `folder` so that the Linux arm64 build runs under qemu, with no change to the system. */
export async function emulateArm64(
  executable: string,
  folder: string,
): Promise<{ program: string; env: Record<string, string> }> {
  const write = (name: string, script: string): string => {
    const path = join(folder, name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path;
  };
  const underQemu = 'exec "$QEMU" "$ARM64_BINARY" "$@"';
  const env = { QEMU: findQemu()!, QEMU_LD_PREFIX: ARM64_LIBRARIES, ARM64_BINARY: executable };
  const file = await Deno.readFile(executable);
  if (!isScript(file)) return { program: write("agent-stream", underQemu), env };

  // The launcher runs as it is, and finds qemu where it would have unpacked the runtime.
  const { runtime, runtimeFolder } = await readSelfUnpacking(file);
  env.ARM64_BINARY = join(folder, "agent-stream");
  await Deno.writeFile(env.ARM64_BINARY, runtime, { mode: 0o755 });
  write(`cache/agent-stream/${runtimeFolder}/agent-stream`, underQemu);
  const PATH = `${dirname(write("bin/uname", "echo Linux aarch64"))}:${Deno.env.get("PATH")}`;
  return { program: executable, env: { ...env, PATH, XDG_CACHE_HOME: join(folder, "cache") } };
}

function isScript(file: Uint8Array): boolean {
  return includes(file.subarray(0, 2), "#!");
}

function includes(bytes: Uint8Array, text: string): boolean {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(text);
}
