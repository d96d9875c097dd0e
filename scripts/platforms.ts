/** The systems and CPUs that there are builds for. */
import { TaskError } from "./project.ts";

export interface Platform {
  /** Ends the name of the released file. */
  name: string;
  /** Deno's target triple. */
  target: string;
  /** The npm package that holds Deno for it. */
  runtimePackage: string;
}

export const PLATFORMS: readonly Platform[] = [
  { name: "linux-x64", target: "x86_64-unknown-linux-gnu", runtimePackage: "@deno/linux-x64-glibc" },
  { name: "linux-arm64", target: "aarch64-unknown-linux-gnu", runtimePackage: "@deno/linux-arm64-glibc" },
  { name: "macos-x64", target: "x86_64-apple-darwin", runtimePackage: "@deno/darwin-x64" },
  { name: "macos-arm64", target: "aarch64-apple-darwin", runtimePackage: "@deno/darwin-arm64" },
];

/** Finds a platform by its name or its triple. Throws for any other. */
export function findPlatform(wanted: string): Platform {
  const found = PLATFORMS.find(({ name, target }) => wanted === name || wanted === target);
  if (found) return found;
  const names = PLATFORMS.map(({ name }) => name).join(", ");
  throw new TaskError(`there is no build for ${JSON.stringify(wanted)}. Choose from ${names}.`);
}

export function isNative(platform: Platform): boolean {
  return platform.target === Deno.build.target;
}

const ELF_CPUS: Record<number, string> = { 62: "linux-x64", 183: "linux-arm64" };
const MACH_O_CPUS: Record<number, string> = { 0x01000007: "macos-x64", 0x0100000c: "macos-arm64" };

/** Names the platform that a binary is for, from its ELF or Mach-O header. */
export function readBinaryPlatform(binary: Uint8Array): string | undefined {
  if (binary.length < 20) return undefined;
  const header = new DataView(binary.buffer, binary.byteOffset);
  if (header.getUint32(0) === 0x7f454c46) return ELF_CPUS[header.getUint16(18, true)];
  if (header.getUint32(0, true) === 0xfeedfacf) return MACH_O_CPUS[header.getUint32(4, true)];
}
