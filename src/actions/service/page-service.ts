// Installs and removes the service that keeps `serve` running.
import { UserError } from "../../base/os/errors.ts";
import { fileInfo, removeQuietly } from "../../base/os/files.ts";
import { findProgram } from "../../base/os/programs.ts";
import { selfCommand } from "../../base/os/self.ts";
import { system } from "../../base/system/current.ts";
import { truncateLine } from "../../base/text/sanitise.ts";
import { type Job, launchdJob, systemdJob } from "./job-text.ts";
import {
  agentPath,
  agentTarget,
  carriedEnvironment,
  loadAgent,
  logPath,
  manage,
  removeServiceFiles,
  systemctl,
  unitPath,
  writeServiceFile,
} from "./manager.ts";

const UNIT = "agent-stream-serve.service";
const LABEL = "agent-stream.serve";
const IS_SYSTEMD = system.serviceManager === "systemd";

/** Starts `serve` with these flags, now and at each login. `log` is a file under launchd, and null under systemd. */
export async function installPageService(flags: readonly string[]): Promise<{ path: string; log: string | null }> {
  const program = IS_SYSTEMD ? "systemctl" : "launchctl";
  if ("problem" in findProgram(program, "/")) {
    throw new UserError(
      `there is no ${program} here. Keep \`agent-stream serve --quiet\` running in tmux or the like.`,
      1,
    );
  }
  const ssh = Deno.env.get("AGENT_STREAM_SSH");
  const job: Job = {
    // The output is logged, so it must not have the login link.
    command: [...selfCommand(), "serve", "--quiet", ...flags],
    env: [...carriedEnvironment(), ...ssh ? [["AGENT_STREAM_SSH", ssh] as const] : []],
  };
  const [path, log] = [servicePath(), IS_SYSTEMD ? null : logPath("agent-stream-serve")];
  writeServiceFile({
    path,
    text: log === null ? unit(job) : launchdJob(LABEL, job, "<key>KeepAlive</key><true/>", log),
  });
  const failure = IS_SYSTEMD
    ? await systemctl("daemon-reload") ?? await systemctl("enable", UNIT) ?? await systemctl("restart", UNIT)
    : await loadAgent(LABEL);
  if (!failure) return { path, log };
  throw new UserError(`wrote ${truncateLine(path, 300)}, but ${failure}. Install again from a login session.`, 1);
}

/** Null if it was not installed. `failure` is why it may still be running. */
export async function uninstallPageService(): Promise<{ path: string; failure: string | null } | null> {
  const path = servicePath();
  if (!fileInfo(path)) return null;
  const failure = IS_SYSTEMD
    ? await systemctl("disable", "--now", UNIT)
    : await manage("launchctl", "bootout", agentTarget(LABEL));
  removeServiceFiles([path]);
  if (IS_SYSTEMD) {
    removeQuietly(unitPath(`default.target.wants/${UNIT}`));
    if (!failure) await systemctl("daemon-reload");
  }
  return { path, failure };
}

function servicePath(): string {
  return IS_SYSTEMD ? unitPath(UNIT) : agentPath(LABEL);
}

function unit(job: Job): string {
  return `[Unit]
Description=Serve the agent-stream board as a web page
StartLimitIntervalSec=0

[Service]
${systemdJob(job)}\
Restart=always
RestartSec=10
# Runs that the page has started stay in this unit's control group, and must outlive it.
KillMode=process
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=default.target
`;
}
