/** A private sshd on loopback, with its own keys, that lets the current user in and nobody else. */
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { eventually } from "./eventually.ts";
import { killTree } from "./processes.ts";

export function whereIs(program: string): string | undefined {
  const folders = [...Deno.env.get("PATH")!.split(":"), "/usr/sbin", "/usr/local/sbin"];
  return folders.map((folder) => `${folder}/${program}`).find(existsSync);
}

const SSHD = whereIs("sshd");

/** A test that needs sshd and perhaps more. Without them it is skipped, except in CI, where that would hide a gap. */
export function sshTest(name: string, fn: () => Promise<void>, ...programs: string[]): void {
  const missing = ["ssh", "sshd", ...programs].filter((program) => !whereIs(program)).join(" and ");
  if (missing && Deno.env.get("CI")) throw new Error(`"${name}" needs ${missing}.`);
  Deno.test({ name: missing ? `${name} (skipped: install ${missing} to run this)` : name, ignore: !!missing, fn });
}

export function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

export class Sshd {
  /** Short, because the control sockets live in it. */
  readonly dir = Deno.makeTempDirSync({ dir: "/tmp", prefix: "sshd-" });
  /** HOME on the far side. */
  readonly home = `${this.dir}/home`;
  readonly port = freePort();
  /** Makes agent-stream use this server for the destination `far` and any that starts with `far-`. */
  readonly env = { AGENT_STREAM_SSH: `ssh -F ${this.dir}/config`, AGENT_STREAM_SSH_CONTROL: `${this.dir}/s` };
  program = SSHD!;
  #server: Deno.ChildProcess | null = null;

  constructor() {
    const { dir } = this;
    Deno.mkdirSync(this.home);
    for (const key of ["host", "user"]) {
      new Deno.Command("ssh-keygen", { args: ["-q", "-t", "ed25519", "-N", "", "-f", `${dir}/${key}`] }).outputSync();
    }
    Deno.writeTextFileSync(
      `${dir}/known_hosts`,
      `[127.0.0.1]:${this.port} ${Deno.readTextFileSync(`${dir}/host.pub`)}`,
    );
    this.loginWith('exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"');
    this.configureClient("");
  }

  /** The sh text that stands in for the login shell and its rc files. This computer's own are kept out. */
  loginWith(script: string): void {
    Deno.writeTextFileSync(`${this.dir}/login`, `cd "$HOME"\nexport SHELL=/bin/false\n${script}\n`);
  }

  /** Lines that come first in the client's config. Whatever the name, the client only ever dials loopback. */
  configureClient(first: string): void {
    const { dir } = this;
    const lines = [
      ...[first, "Host far far-*", `Port ${this.port}`, "Host *", "HostName 127.0.0.1", `Port ${freePort()}`],
      ...[`User ${userInfo().username}`, `IdentityFile ${dir}/user`, "IdentitiesOnly yes", "IdentityAgent none"],
      ...[`UserKnownHostsFile ${dir}/known_hosts`, "GlobalKnownHostsFile /dev/null", "KexAlgorithms curve25519-sha256"],
    ];
    Deno.writeTextFileSync(`${dir}/config`, `${lines.join("\n")}\n`);
  }

  get pid(): number {
    return this.#server!.pid;
  }

  /** How many connections have logged in. */
  get logins(): number {
    return Deno.readTextFileSync(`${this.dir}/log`).split("Accepted publickey").length - 1;
  }

  async start(...options: string[]): Promise<this> {
    const { dir } = this;
    // Started by root, it needs an empty folder to confine itself to. Debian's build has its own.
    if (Deno.uid() === 0) Deno.mkdirSync(this.program === SSHD ? "/run/sshd" : "/var/empty", { recursive: true });
    const settings = [
      ...options,
      ...[`ListenAddress=127.0.0.1:${this.port}`, `HostKey=${dir}/host`, `AuthorizedKeysFile=${dir}/user.pub`],
      ...[
        "StrictModes=no",
        "UsePAM=no",
        "PasswordAuthentication=no",
        "KbdInteractiveAuthentication=no",
        "PidFile=none",
      ],
      ...["PermitUserRC=no", "MaxStartups=100", `SetEnv=HOME=${this.home}`, `ForceCommand=exec /bin/sh ${dir}/login`],
    ];
    const args = ["-D", "-f", "/dev/null", "-E", `${dir}/log`, ...settings.flatMap((setting) => ["-o", setting])];
    this.#server = new Deno.Command(this.program, { args, clearEnv: true, stdin: "null", stdout: "null" }).spawn();
    await eventually(async () => ((await Deno.connect({ hostname: "127.0.0.1", port: this.port })).close(), true));
    return this;
  }

  /** Ends the server and every connection to it, and with them their masters. */
  async stop(): Promise<void> {
    if (!this.#server) return;
    killTree(this.#server.pid);
    await this.#server.status;
    this.#server = null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    await eventually(() => (Deno.removeSync(this.dir, { recursive: true }), true));
  }
}
