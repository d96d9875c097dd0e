// Installs and removes the timer that runs `fleet up`.
import { system } from "../../base/system/current.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { UserError } from "../../base/os/errors.ts";
import { fileInfo, removeQuietly } from "../../base/os/files.ts";
import { resolve } from "../../base/os/paths.ts";
import { findProgram } from "../../base/os/programs.ts";
import { selfCommand } from "../../base/os/self.ts";
import type { Job } from "../service/job-text.ts";
import {
  agentPath,
  agentTarget,
  carriedEnvironment,
  loadAgent,
  logPath,
  manage,
  removeServiceFiles,
  type ServiceFile,
  systemctl,
  unitPath,
  writeServiceFile,
} from "../service/manager.ts";
import { LAUNCHD_LABEL, launchdAgent, systemdService, systemdTimer } from "./service-files.ts";

export type Platform = "systemd" | "launchd";

export interface ServiceOptions {
  roster: string | null;
  machine: string | null;
  /** This system's, by default. */
  platform?: Platform;
}

const NATIVE: Platform = system.serviceManager;
const SERVICE = "agent-stream-fleet.service";
const LOG = "agent-stream-fleet";
const TIMER = "agent-stream-fleet.timer";

export function serviceFiles({ roster, machine, platform = NATIVE }: ServiceOptions): ServiceFile[] {
  const tick: Job = {
    command: [
      ...[...selfCommand(), "fleet", "up", "--tick"],
      ...roster === null ? [] : ["--roster", resolve(roster)],
      ...machine === null ? [] : ["--machine", machine],
    ],
    env: carriedEnvironment(),
  };
  if (platform === "launchd") return [{ path: agentPath(LAUNCHD_LABEL), text: launchdAgent(tick, logPath(LOG)) }];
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
  files.forEach(writeServiceFile);
  const paths = files.map(({ path }) => path);
  const failure = platform === "systemd"
    ? await systemctl("daemon-reload") ?? await systemctl("enable", TIMER) ?? await systemctl("restart", TIMER)
    : await loadAgent(LAUNCHD_LABEL);
  if (!failure) return { platform, paths, log: platform === "systemd" ? SERVICE : logPath(LOG) };
  const written = paths.map((path) => truncateLine(path, 300)).join(" and ");
  throw new UserError(`wrote ${written}, but ${failure}. Install again from a login session.`, 1);
}

/** Stops the timer and removes its files. The runs carry on. */
export async function uninstallService({ platform = NATIVE }: { platform?: Platform } = {}): Promise<RemovedService> {
  const paths = (platform === "systemd" ? [unitPath(SERVICE), unitPath(TIMER)] : [agentPath(LAUNCHD_LABEL)]).filter(
    fileInfo,
  );
  if (paths.length === 0) return { paths, failure: null };
  // A tick under way is stopped while its unit still exists: without KillMode, its end would take every run with it.
  const failure = platform === "systemd"
    ? await systemctl("disable", "--now", TIMER) ?? await systemctl("stop", SERVICE)
    : await manage("launchctl", "bootout", agentTarget(LAUNCHD_LABEL));
  removeServiceFiles(paths);
  if (platform === "systemd") {
    removeQuietly(unitPath(`timers.target.wants/${TIMER}`));
    if (!failure) await systemctl("daemon-reload");
  }
  return { paths, failure };
}

/** Whether the system has the timer loaded. */
export async function isServiceRunning(): Promise<boolean> {
  return !await (NATIVE === "systemd"
    ? systemctl("is-active", TIMER)
    : manage("launchctl", "print", agentTarget(LAUNCHD_LABEL)));
}
