// Installs and removes the timer that runs `fleet up`.
import { AGENT_FOLDER_VARIABLES } from "../../agents/folder-variables.ts";
import { sleep } from "../../base/os/time.ts";
import { system } from "../../base/system/current.ts";
import { expandHome } from "../../store/config/folders.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { describeError, quoted, UserError } from "../../base/os/errors.ts";
import { fileInfo, removeQuietly, replaceFile } from "../../base/os/files.ts";
import { dirname, resolve } from "../../base/os/paths.ts";
import { findProgram } from "../../base/os/programs.ts";
import { selfCommand } from "../../base/os/self.ts";
import { LAUNCHD_LABEL, launchdAgent, systemdService, systemdTimer, type Tick } from "./service-files.ts";

export type Platform = "systemd" | "launchd";

export interface ServiceOptions {
  roster: string | null;
  machine: string | null;
  /** This system's, by default. */
  platform?: Platform;
}

export interface ServiceFile {
  path: string;
  text: string;
}

const NATIVE: Platform = system.serviceManager;
const SERVICE = "agent-stream-fleet.service";
const TIMER = "agent-stream-fleet.timer";
/** Only what decides where things are found. Keys do not belong in a file that gets printed and shared. */
const CARRIED_FOLDERS = ["HOME", "AGENT_STREAM_HOME", "XDG_CONFIG_HOME", "TMUX_TMPDIR", ...AGENT_FOLDER_VARIABLES];
const CARRIED = ["PATH", "LANG", ...CARRIED_FOLDERS];
const UNLOAD = { patienceMs: 6000, retryMs: 250 };
const MANAGER_DEADLINE_MS = 30_000;

export function serviceFiles({ roster, machine, platform = NATIVE }: ServiceOptions): ServiceFile[] {
  const tick: Tick = {
    command: [
      ...[...selfCommand(), "fleet", "up", "--tick"],
      ...roster === null ? [] : ["--roster", resolve(roster)],
      ...machine === null ? [] : ["--machine", machine],
    ],
    env: CARRIED.flatMap((name) => {
      const value = Deno.env.get(name);
      return value ? [[name, CARRIED_FOLDERS.includes(name) ? resolve(expandHome(value)) : value] as const] : [];
    }),
  };
  if (platform === "launchd") return [{ path: agentPath(), text: launchdAgent(tick, logPath()) }];
  return [{ path: unitPath(SERVICE), text: systemdService(tick) }, { path: unitPath(TIMER), text: systemdTimer() }];
}

/** The timer as installed. `log` is its log file under launchd, and the unit to ask the journal for under systemd. */
export type InstalledService = { platform: Platform; paths: string[]; log: string };

/** The files that were removed: none if there was no timer. `failure` is why it may still be running. */
export type RemovedService = { paths: string[]; failure: string | null };

/** Writes the files and starts the timer, in place of any earlier one. */
export async function installService(options: ServiceOptions): Promise<InstalledService> {
  const { platform = NATIVE } = options;
  const files = serviceFiles(options);
  const program = platform === "systemd" ? "systemctl" : "launchctl";
  if ("problem" in findProgram(program, "/")) {
    throw new UserError(
      `there is no ${program} here. Have cron or the like run \`agent-stream fleet up --tick\` every two minutes.`,
      1,
    );
  }
  files.forEach(write);
  const paths = files.map(({ path }) => path);
  const failure = platform === "systemd"
    ? await systemctl("daemon-reload") ?? await systemctl("enable", TIMER) ?? await systemctl("restart", TIMER)
    : await loadAgent();
  if (!failure) return { platform, paths, log: platform === "systemd" ? SERVICE : logPath() };
  const written = paths.map((path) => truncateLine(path, 300)).join(" and ");
  throw new UserError(`wrote ${written}, but ${failure}. Install again from a login session.`, 1);
}

/** Stops the timer and removes its files. The runs carry on. */
export async function uninstallService({ platform = NATIVE }: { platform?: Platform } = {}): Promise<RemovedService> {
  const paths = (platform === "systemd" ? [unitPath(SERVICE), unitPath(TIMER)] : [agentPath()]).filter(fileInfo);
  if (paths.length === 0) return { paths, failure: null };
  // A tick under way is stopped while its unit still exists: without KillMode, its end would take every run with it.
  const failure = platform === "systemd"
    ? await systemctl("disable", "--now", TIMER) ?? await systemctl("stop", SERVICE)
    : await manage("launchctl", "bootout", agentTarget());
  for (const path of paths) {
    try {
      Deno.removeSync(path);
    } catch (error) {
      throw new UserError(`cannot remove ${quoted(path)}: ${describeError(error)}.`, 1);
    }
  }
  if (platform === "systemd") {
    removeQuietly(unitPath(`timers.target.wants/${TIMER}`));
    if (!failure) await systemctl("daemon-reload");
  }
  return { paths, failure };
}

/** Whether the system has the timer loaded. */
export async function isServiceRunning(): Promise<boolean> {
  return !await (NATIVE === "systemd" ? systemctl("is-active", TIMER) : manage("launchctl", "print", agentTarget()));
}

async function loadAgent(): Promise<string | null> {
  // Both fail harmlessly when there is no earlier agent.
  await manage("launchctl", "bootout", agentTarget());
  await manage("launchctl", "enable", agentTarget());
  for (const giveUpAt = performance.now() + UNLOAD.patienceMs;; await sleep(UNLOAD.retryMs)) {
    const failure = await manage("launchctl", "bootstrap", dirname(agentTarget()), agentPath());
    // Error 5 is the answer for as long as the earlier agent is still unloading.
    if (!failure || !/failed: 5:|status 5$/.test(failure) || performance.now() >= giveUpAt) return failure;
  }
}

function systemctl(...args: string[]): Promise<string | null> {
  return manage("systemctl", "--user", ...args);
}

/** Null on success, else what went wrong. */
async function manage(program: string, ...args: string[]): Promise<string | null> {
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

function write({ path, text }: ServiceFile): void {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text);
    // systemd complains of a unit that not everyone can read.
    Deno.chmodSync(path, 0o644);
  } catch (error) {
    throw new UserError(`cannot write ${quoted(path)}: ${describeError(error)}.`, 1);
  }
}

function unitPath(name: string): string {
  return resolve(`${expandHome(Deno.env.get("XDG_CONFIG_HOME") || `${home()}/.config`)}/systemd/user/${name}`);
}

function agentPath(): string {
  return `${home()}/Library/LaunchAgents/${LAUNCHD_LABEL}.plist`;
}

function agentTarget(): string {
  return `gui/${Deno.uid()}/${LAUNCHD_LABEL}`;
}

function logPath(): string {
  return `${home()}/Library/Logs/agent-stream-fleet.log`;
}

function home(): string {
  const folder = Deno.env.get("HOME");
  if (!folder) throw new UserError("HOME is not set, so there is nowhere to put the timer.");
  return resolve(folder);
}
