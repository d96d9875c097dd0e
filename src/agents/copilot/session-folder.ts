// Where Copilot keeps its sessions, and which of them a process has open.
import { asObject, asString, tryParse } from "../../base/json/narrow.ts";
import { fileInfo, listFolder, readRegularFile } from "../../base/os/files.ts";
import { listChildren } from "../../base/processes/lookup.ts";

const MAX_LIST_BYTES = 4 * 1024 * 1024;

function copilotHome(): string {
  return Deno.env.get("COPILOT_HOME") || `${Deno.env.get("HOME")}/.copilot`;
}

function sessionsFolder(): string {
  return `${copilotHome()}/session-state`;
}

/** Whether a session has been opened since `sinceMs`. Until its first prompt, a resume may leave no other trace. */
export function wasOpened(session: string, sinceMs: number): boolean {
  const { text } = readRegularFile(`${copilotHome()}/open-sessions-state.json`, MAX_LIST_BYTES);
  const { openedAt } = asObject(asObject(tryParse(text ?? ""))[session]);
  return Date.parse(asString(openedAt) ?? "") >= sinceMs;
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
