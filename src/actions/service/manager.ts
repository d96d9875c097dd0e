// Talks to the user's systemd or launchd, and knows where each keeps its files.
import { AGENT_FOLDER_VARIABLES } from "../../agents/folder-variables.ts";
import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { replaceFile } from "../../base/os/files.ts";
import { dirname, resolve } from "../../base/os/paths.ts";
import { sleep } from "../../base/os/time.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { expandHome } from "../../store/config/folders.ts";
import type { Job } from "./job-text.ts";

export interface ServiceFile {
  path: string;
  text: string;
}

/** Only what decides where things are found. Keys do not belong in a file that gets printed and shared. */
const CARRIED_FOLDERS = ["HOME", "AGENT_STREAM_HOME", "XDG_CONFIG_HOME", "TMUX_TMPDIR", ...AGENT_FOLDER_VARIABLES];
const CARRIED = ["PATH", "LANG", ...CARRIED_FOLDERS];
const UNLOAD = { patienceMs: 6000, retryMs: 250 };
const MANAGER_DEADLINE_MS = 30_000;

export function carriedEnvironment(): Job["env"] {
  return CARRIED.flatMap((name) => {
    const value = Deno.env.get(name);
    return value ? [[name, CARRIED_FOLDERS.includes(name) ? resolve(expandHome(value)) : value] as const] : [];
  });
}

export function removeServiceFiles(paths: readonly string[]): void {
  for (const path of paths) {
    try {
      Deno.removeSync(path);
    } catch (error) {
      throw new UserError(`cannot remove ${quoted(path)}: ${describeError(error)}.`, 1);
    }
  }
}

export async function loadAgent(label: string): Promise<string | null> {
  // Both fail harmlessly when there is no earlier agent.
  await manage("launchctl", "bootout", agentTarget(label));
  await manage("launchctl", "enable", agentTarget(label));
  for (const giveUpAt = performance.now() + UNLOAD.patienceMs;; await sleep(UNLOAD.retryMs)) {
    const failure = await manage("launchctl", "bootstrap", dirname(agentTarget(label)), agentPath(label));
    // Error 5 is the answer for as long as the earlier agent is still unloading.
    if (!failure || !/failed: 5:|status 5$/.test(failure) || performance.now() >= giveUpAt) return failure;
  }
}

export function systemctl(...args: string[]): Promise<string | null> {
  return manage("systemctl", "--user", ...args);
}

/** Null on success, else what went wrong. */
export async function manage(program: string, ...args: string[]): Promise<string | null> {
  const failed = (cause: string): string =>
    `\`${truncateLine([program, ...args].join(" "), 300)}\` failed: ${truncateLine(cause, 200).replace(/\.$/, "")}`;
  try {
    const signal = AbortSignal.timeout(MANAGER_DEADLINE_MS);
    const { success, code, stderr } = await new Deno.Command(program, { args, stdout: "null", signal }).output();
    if (success) return null;
    return failed(signal.aborted ? "it did not answer" : new TextDecoder().decode(stderr).trim() || `status ${code}`);
  } catch (error) {
    return failed(describeError(error));
  }
}

export function writeServiceFile({ path, text }: ServiceFile): void {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text);
    // systemd complains of a unit that not everyone can read.
    Deno.chmodSync(path, 0o644);
  } catch (error) {
    throw new UserError(`cannot write ${quoted(path)}: ${describeError(error)}.`, 1);
  }
}

export function unitPath(name: string): string {
  return resolve(`${expandHome(Deno.env.get("XDG_CONFIG_HOME") || `${home()}/.config`)}/systemd/user/${name}`);
}

export function agentPath(label: string): string {
  return `${home()}/Library/LaunchAgents/${label}.plist`;
}

export function agentTarget(label: string): string {
  return `gui/${Deno.uid()}/${label}`;
}

export function logPath(name: string): string {
  return `${home()}/Library/Logs/${name}.log`;
}

function home(): string {
  const folder = Deno.env.get("HOME");
  if (!folder) throw new UserError("HOME is not set, so there is nowhere to put the service.");
  return resolve(folder);
}
