import { system } from "../../base/system/current.ts";
import { expandHome } from "../../store/config/folders.ts";
import { fileInfo, PRIVATE_FOLDER } from "../../base/os/files.ts";
import type { Env } from "../../base/text/capabilities.ts";

/** ssh adds 41 bytes of name and 17 more while it sets a socket up, and macOS allows 104 in all. */
const MAX_FOLDER_BYTES = 45;

/** Where shared connections keep their sockets. Null when sharing is off, or no folder is safe. */
export function socketFolder(env: Env): string | null {
  const chosen = expandHome(env.AGENT_STREAM_SSH_CONTROL ?? "", env);
  if (chosen) return chosen !== "none" && isUsable(chosen) ? chosen : null;
  const cache = expandHome(env.XDG_CACHE_HOME ?? "", env) || (env.HOME && `${env.HOME}/${system.cacheFolder}`);
  return [...cache ? [`${cache}/agent-stream/ssh`] : [], `/tmp/agent-stream-${Deno.uid()}`].find(isUsable) ?? null;
}

/** Whoever can reach a socket can use its connection, so the folder must be ours alone. */
function isUsable(folder: string): boolean {
  // ssh gives spaces, quotes, % and $ in an option a meaning of their own.
  if (new TextEncoder().encode(folder).length > MAX_FOLDER_BYTES || !/^\/[^\s"'%$\\#]*[^\s"'%$\\#/]$/.test(folder)) {
    return false;
  }
  // Such an ending would hide a symbolic link from the check below.
  if (/\/\.\.?$/.test(folder)) return false;
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  } catch {
    return false;
  }
  const info = fileInfo(folder);
  return info !== null && info.isDirectory && info.uid === Deno.uid() && ((info.mode ?? 0o777) & 0o077) === 0;
}
