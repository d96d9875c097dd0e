// The text of the systemd units and the launchd agent that run one command at login and every two minutes.
import { quoted, UserError } from "../../base/os/errors.ts";

export const TICK_S = 120;
export const LAUNCHD_LABEL = "agent-stream.fleet";

export interface Tick {
  command: readonly string[];
  env: readonly (readonly [name: string, value: string])[];
}

export function systemdService({ command, env }: Tick): string {
  // systemd refuses some characters in a program's path however they are quoted, but takes any in an argument.
  const words = /^[\w/.+-]+$/.test(command[0]!) ? command : ["/bin/sh", "-c", 'exec "$@"', "sh", ...command];
  return `[Unit]
Description=Start the missing seats of the agent-stream roster
StartLimitIntervalSec=0

[Service]
Type=oneshot
ExecStart=${words.map((word) => unitWord(word.split("$").join("$$"))).join(" ")}
${env.map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}\n`).join("")}\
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

export function launchdAgent({ command, env }: Tick, log: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(LAUNCHD_LABEL)}
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    ${plistString(word)}\n`).join("")}\
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${env.map(([name, value]) => `    <key>${name}</key>${plistString(value)}\n`).join("")}\
  </dict>
  <key>RunAtLoad</key><true/>
  <key>StartInterval</key><integer>${TICK_S}</integer>
  <!-- The runs outlive the tick, and must not be throttled as background work. -->
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${plistString(log)}
</dict>
</plist>
`;
}

function unitWord(text: string): string {
  if (/^[\w/.:=+-]+$/.test(text)) return text;
  const escaped = text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%").replace(/\p{Cc}/gu, (control) => {
    const code = control.charCodeAt(0);
    return `\\${code < 0x80 ? "x" : "u00"}${code.toString(16).padStart(2, "0")}`;
  });
  return `"${escaped}"`;
}

function plistString(text: string): string {
  if (/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/.test(text)) {
    throw new UserError(`${quoted(text)} has a control character that a launchd agent cannot hold. Rename it.`);
  }
  return `<string>${text.replace(/[&<>\p{Cc}]/gu, (special) => `&#${special.charCodeAt(0)};`)}</string>`;
}
