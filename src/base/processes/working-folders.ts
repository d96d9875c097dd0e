import { listFolder } from "../os/files.ts";

/** The real paths of the folders that this user's processes are in, as far as the system will say. */
export function workingFolders(): string[] {
  if (Deno.build.os !== "linux") return foldersFromLsof();
  return listFolder("/proc").filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    try {
      return Deno.readLinkSync(`/proc/${name}/cwd`);
    } catch {
      return [];
    }
  });
}

function foldersFromLsof(): string[] {
  try {
    const { stdout } = new Deno.Command("/usr/sbin/lsof", { args: ["-w", "-d", "cwd", "-Fn"] }).outputSync();
    return new TextDecoder().decode(stdout).split("\n").flatMap((line) => line.startsWith("n/") ? line.slice(1) : []);
  } catch {
    return [];
  }
}
