// A command and its environment, as systemd and launchd want them written.
import { quoted, UserError } from "../../base/os/errors.ts";

export interface Job {
  command: readonly string[];
  env: readonly (readonly [name: string, value: string])[];
}

/** The lines of a unit's `[Service]` section that say what to run. */
export function systemdJob({ command, env }: Job): string {
  // systemd refuses some characters in a program's path however they are quoted, but takes any in an argument.
  const words = /^[\w/.+-]+$/.test(command[0]!) ? command : ["/bin/sh", "-c", 'exec "$@"', "sh", ...command];
  return `ExecStart=${words.map((word) => unitWord(word.split("$").join("$$"))).join(" ")}
${env.map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}\n`).join("")}`;
}

/** A whole plist. `schedule` is the XML that says when to start it again. */
export function launchdJob(label: string, { command, env }: Job, schedule: string, log: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(label)}
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    ${plistString(word)}\n`).join("")}\
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${env.map(([name, value]) => `    <key>${name}</key>${plistString(value)}\n`).join("")}\
  </dict>
  <key>RunAtLoad</key><true/>
  ${schedule}
  <!-- The runs outlive the job, and must not be throttled as background work. -->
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
