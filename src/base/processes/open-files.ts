import { fileInfo, listFolder } from "../os/files.ts";

const OWNER_WRITES = 0o200;

/** The paths that a process has open for writing, as far as the system will say. Off Linux this costs an `lsof`. */
export function filesBeingWritten(pid: number): string[] {
  if (Deno.build.os !== "linux") return filesFromLsof(pid);
  return listFolder(`/proc/${pid}/fd`).flatMap(({ name }) => {
    const link = `/proc/${pid}/fd/${name}`;
    try {
      // The link's own mode tells how the file was opened.
      return (fileInfo(link)?.mode ?? 0) & OWNER_WRITES ? Deno.readLinkSync(link) : [];
    } catch {
      return [];
    }
  });
}

function filesFromLsof(pid: number): string[] {
  try {
    const args = ["-w", "-n", "-P", "-p", String(pid), "-Fan"];
    const { stdout } = new Deno.Command("/usr/sbin/lsof", { args }).outputSync();
    return [...new TextDecoder().decode(stdout).matchAll(/^a[wu]\nn(\/.*)$/gm)].map((match) => match[1]!);
  } catch {
    return [];
  }
}
