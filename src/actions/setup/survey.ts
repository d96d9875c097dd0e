import { quoted, UserError } from "../../base/os/errors.ts";
import { USUAL_FOLDERS } from "../../monitor/ssh/remote-program.ts";
import { remotePath } from "../../monitor/ssh/scripts.ts";
import type { MachineConfig } from "../../store/config/board-file.ts";
import { DEFINE_SUM, type Host } from "./host.ts";

const SYSTEMS: Record<string, string> = { linux: "linux", darwin: "macos" };
const CPUS: Record<string, string> = { x86_64: "x64", amd64: "x64", aarch64: "arm64", arm64: "arm64" };

/** What a machine is, and what it has. Paths are absolute. */
export interface Survey {
  /** As in a release's file names, such as `macos-arm64`. */
  system: string;
  home: string;
  configFolder: string;
  /** Where its executable belongs. */
  program: string;
  /** Empty when there is none. */
  programSum: string;
  /** The agent-stream that the PATH leads to, if any. */
  onPath: string;
  onPathSum: string;
}

export function systemName(os: string, cpu: string): string | null {
  const parts = [SYSTEMS[os.toLowerCase()], CPUS[cpu]];
  return parts.every((part) => typeof part === "string") ? parts.join("-") : null;
}

/** Looks at a machine, and writes nothing there. */
export async function surveyMachine(host: Host, { bin, local }: MachineConfig): Promise<Survey> {
  const isPlaced = bin?.includes("/") ?? false;
  const program = remotePath(isPlaced ? bin! : `~/.local/bin/${bin ?? "agent-stream"}`);
  const reply = await host.run(`${DEFINE_SUM}
p=${program};case $p in /*);;*)p=$PWD/$p;;esac;o=
${isPlaced ? "" : `o=$(PATH=$PATH${local ? "" : `:${USUAL_FOLDERS}`};command -v "\${p##*/}")`}
s=$(sum "$p");t=$s;[ "$o" = "$p" ]||t=$(sum "$o")
printf '%s\\0' "$(uname -s)" "$(uname -m)" "$(sum /dev/null)" "$HOME" "\${XDG_CONFIG_HOME:-$HOME/.config}" "$p" "$s" "$o" "$t"`);
  const [os = "", cpu = "", canSum, home = "", config = "", path = "", programSum = "", onPath = "", onPathSum = ""] =
    reply.split("\0");
  const system = systemName(os, cpu);
  if (!system) {
    throw new UserError(`it is ${quoted(`${os} ${cpu}`)}. agent-stream runs on Linux and macOS, on x64 and arm64.`, 1);
  }
  if (!canSum) throw new UserError("it has no sha256sum, shasum or openssl to check a file with. Install one.", 1);
  if (!home.startsWith("/")) throw new UserError(`its HOME is ${quoted(home)}, which is not a full path.`, 1);
  const configFolder = `${config.replace(/^~(?=\/|$)/, () => home)}/agent-stream`;
  return { system, home, configFolder, program: path, programSum, onPath, onPathSum };
}
