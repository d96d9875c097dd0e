import type { MachineConfig } from "../../../store/config/board-file.ts";
import { commandsWithFiles } from "../../../monitor/advice.ts";
import type { Board } from "../../../monitor/board.ts";
import type { Machine } from "../../../monitor/machine.ts";
import type { SshConnection } from "../../../monitor/ssh/connection.ts";
import { ProgramMissing, type RemoteProgram } from "../../../monitor/ssh/remote-program.ts";
import { describeError } from "../../../base/os/errors.ts";
import type { Env } from "../../../base/text/capabilities.ts";
import { plural } from "../../../base/text/units.ts";
import { failure, type Finding, note, ok } from "./finding.ts";
import { shellWord } from "../../../base/os/programs.ts";
import { VERSION } from "../../../base/os/self.ts";

/** Checks one machine of the board. Leaves the connection open, since another machine may share it. */
export async function checkMachine(board: Board, config: MachineConfig, env: Env): Promise<Finding[]> {
  const machine = board.machine(config, false);
  if (!machine.remote) return [await checkRuns(machine)];
  const connection = board.connection(config);
  try {
    await connection.run(":", { maxBytes: 1024 });
  } catch (error) {
    const { message } = error as Error;
    return [failure("ssh", message, sshAdvice(message, config.ssh))];
  }
  return [
    ok("ssh", `${config.ssh} answers without a prompt`),
    ...(await Promise.all([
      checkRuns(machine),
      checkSharing(connection, env),
      checkProgram(machine.remote, config, board),
    ]))
      .flat(),
  ];
}

async function checkRuns(machine: Machine): Promise<Finding> {
  try {
    const { live, settled } = await machine.poll();
    return ok("runs", `${machine.roots[0]} holds ${plural(live.length + settled.length, "record")}`);
  } catch (error) {
    const reason = describeError(error);
    const fix = reason.includes("runs folder")
      ? 'Start a run there, or set "root" in the board file to the folder that holds its records.'
      : "Watching needs sh, awk, date, find, sed and stat on its PATH, and /proc or ps.";
    return failure("runs", reason, fix);
  }
}

async function checkSharing(connection: SshConnection, env: Env): Promise<Finding> {
  const unshared = (why: string, fix?: string): Finding => note("sharing", `the connection is not shared: ${why}`, fix);
  if (env.AGENT_STREAM_SSH_CONTROL === "none") return unshared("AGENT_STREAM_SSH_CONTROL is none");
  if (connection.sockets === null) {
    return unshared(
      "no folder is fit for its socket",
      "Set AGENT_STREAM_SSH_CONTROL to a folder of your own with mode 700 and a plain path of at most 45 bytes.",
    );
  }
  return await connection.isShared()
    ? ok("sharing", `one connection is shared, through ${connection.sockets}`)
    : unshared("ssh left no master running", "Take any ControlMaster or ControlPath option out of AGENT_STREAM_SSH.");
}

async function checkProgram(
  remote: RemoteProgram,
  { name, bin }: MachineConfig,
  board: Board,
): Promise<Finding | Finding[]> {
  const setup = commandsWithFiles(`\`agent-stream setup ${name}\``, { boardFile: board.boardFile });
  const fix = `Install agent-stream there with ${setup}, or set "bin" in the board file to where it is.`;
  try {
    const { code, stdout, stderr } = await remote.run(["--version"]);
    const version = stdout.trim().split("\n")[0]!;
    if (code === 0 && version === `agent-stream ${VERSION}`) return ok("program", version);
    if (code === 0) {
      const text = `the versions are mixed: it has ${version}, and this machine has ${VERSION}`;
      return [
        ok("program", version),
        note("versions", text, `${setup} installs this one there.`),
      ];
    }
    return failure("program", `agent-stream --version exits with ${code} there${stderr && `: ${stderr}`}`, fix);
  } catch (error) {
    if (!(error instanceof ProgramMissing)) return failure("program", describeError(error), "Run the doctor again.");
    if (bin !== null) return failure("program", `there is no ${bin}`, fix);
    return note("program", "agent-stream is not on its PATH: its runs can be watched, but not steered", fix);
  }
}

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
function sshAdvice(reason: string, destination: string): string {
  const advice = ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ??
    "`ssh -v -o BatchMode=yes HOST true` shows where it goes wrong.";
  return advice.replaceAll("HOST", () => shellWord(destination));
}
