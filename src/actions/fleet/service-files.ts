// The text of the systemd units and the launchd agent that run one command at login and every two minutes.

import { type Job, launchdJob, systemdJob } from "../service/job-text.ts";

export const TICK_S = 120;
export const LAUNCHD_LABEL = "agent-stream.fleet";

export function systemdService(tick: Job): string {
  return `[Unit]
Description=Start the missing seats of the agent-stream roster
StartLimitIntervalSec=0

[Service]
Type=oneshot
${systemdJob(tick)}\
# A tick that hung would hold back every later one.
TimeoutStartSec=600
# The runs and the tmux server stay in this unit's control group after the tick has ended.
KillMode=process
OOMPolicy=continue
TasksMax=infinity
`;
}

export function systemdTimer(): string {
  return `[Unit]
Description=Check the agent-stream roster at login and every ${TICK_S} seconds

[Timer]
OnActiveSec=1
OnUnitActiveSec=${TICK_S}
AccuracySec=1

[Install]
WantedBy=timers.target
`;
}

export function launchdAgent(tick: Job, log: string): string {
  return launchdJob(LAUNCHD_LABEL, tick, `<key>StartInterval</key><integer>${TICK_S}</integer>`, log);
}
