// Where Copilot keeps its sessions, and which of them a process has open.
import { fileInfo, listFolder } from "../../base/os/files.ts";
import { listChildren } from "../../base/processes/lookup.ts";

function sessionsFolder(): string {
  return `${Deno.env.get("COPILOT_HOME") || `${Deno.env.get("HOME")}/.copilot`}/session-state`;
}

export function sessionFile(session: string): string {
  return `${sessionsFolder()}/${encodeURIComponent(session)}/events.jsonl`;
}

export function sessionLength(session: string): number {
  return fileInfo(sessionFile(session))?.size ?? 0;
}

/** Finds the session that a process has locked since `sinceMs`. npm's launcher and an update each add a child. */
export function findLockedSession(pid: number, sinceMs: number, likely: string | undefined): string | null {
  const pids = [pid, ...listChildren(pid).flatMap((child) => [child, ...listChildren(child)])];
  const folder = sessionsFolder();
  const isLocked = (session: string): boolean =>
    pids.some((each) => (fileInfo(`${folder}/${session}/inuse.${each}.lock`)?.mtime?.getTime() ?? 0) >= sinceMs);
  if (likely !== undefined && isLocked(likely)) return likely;
  return listFolder(folder).map(({ name }) => name).find(isLocked) ?? null;
}
