import type { SshConnection } from "../ssh/connection.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** Runs an `sh` script that ends by itself, on some machine, and gives what it printed. */
export type Shell = (script: string) => Promise<string>;

export function remoteShell(connection: SshConnection): Shell {
  return async (script) =>
    new TextDecoder().decode(await connection.run(script, { maxBytes: MAX_BYTES, routine: true }));
}

export async function localShell(script: string): Promise<string> {
  // The shell has a process group to itself, and ends it: nothing is left behind to hold the pipe open.
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", `${script}\nkill -9 0`],
    stdin: "null",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
  let output = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((output += text).length > MAX_BYTES) break;
  }
  await child.status;
  return output;
}
