import { shellWord } from "../../../base/os/programs.ts";

/** By what ssh said. HOST stands for the destination. */
const ADVICE: readonly [RegExp, string][] = [
  [/^cannot run/, "Install OpenSSH's client, or correct AGENT_STREAM_SSH."],
  [
    /IDENTIFICATION HAS CHANGED|SPOOFING/,
    "Its host key has changed. Find out why before you trust it; `ssh HOST` shows how to forget the old one.",
  ],
  [/host key/i, "Run `ssh HOST` once by hand, and accept its host key if it is the right one."],
  [
    /Permission denied|authentication failures/,
    "Logging in must need no prompt. Run `ssh-copy-id HOST`, and `ssh-add` if your key has a passphrase.",
  ],
  [/resolve hostname/, 'Correct "ssh" in the board file, or give the name a HostName in ~/.ssh/config.'],
  [/refused/, "Start sshd there (on macOS: Remote Login), or set its Port in ~/.ssh/config."],
  [
    /timed out|no answer|unreachable|No route/i,
    "Check that it is on and can be reached from here: `ssh -v HOST true`.",
  ],
  [/garbled/, "Its login must be able to start sh: `echo 'echo ok' | ssh HOST sh` should print ok."],
];

/** What to do about a connection that failed for this reason. */
export function sshAdvice(reason: string, destination: string): string {
  const advice = ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ??
    "`ssh -v -o BatchMode=yes HOST true` shows where it goes wrong.";
  return advice.replaceAll("HOST", () => shellWord(destination));
}
