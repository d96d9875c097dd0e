/** A laptop whose board has two machines, `one` and `two`: empty homes, each behind a private sshd. */
import { createHash } from "node:crypto";
import { executable, sandbox } from "../support/cli.ts";
import { Sshd } from "../support/sshd.ts";

export const PROGRAM = ".local/bin/agent-stream";
export const CONFIG = ".config/agent-stream";
export const SYSTEM = `${Deno.build.os === "darwin" ? "macos" : "linux"}-${
  Deno.build.arch === "x86_64" ? "x64" : "arm64"
}`;

export async function setupWorld(machines: object[] = [{ name: "one", ssh: "far" }, { name: "two" }]) {
  const box = sandbox();
  const [one, two] = await Promise.all([new Sshd().start(), new Sshd().start()]);
  one.configureClient(
    `Host two\nPort ${two.port}\nIdentityFile ${two.dir}/user\nUserKnownHostsFile ${two.dir}/known_hosts`,
  );
  Object.assign(box.env, one.env);
  /** `before` runs at each login, and `filter` stands between the connection and the shell. */
  const login = (server: Sshd, before = "", filter = "") =>
    server.loginWith(
      `export PATH=${box.path("bin")}:/usr/bin:/bin XDG_CACHE_HOME=${box.env.XDG_CACHE_HOME}
${before}\n${filter} /bin/sh -c "$SSH_ORIGINAL_COMMAND"`,
    );
  for (const server of [one, two]) login(server);
  const configure = (name: string, value: unknown) => box.write(`home/${CONFIG}/${name}`, JSON.stringify(value));
  configure("board.json", { machines });
  return {
    ...{ box, one, two, login, configure },
    /** Writes a release folder, and returns the arguments that choose it. */
    release(content: string | Uint8Array, system = SYSTEM): string[] {
      const name = `agent-stream-${system}`;
      box.write(`release/${name}`, content);
      box.write("release/SHA256SUMS", `${createHash("sha256").update(content).digest("hex")}  ${name}\n`);
      return ["--from", box.path("release")];
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([one, two].map((server) => server[Symbol.asyncDispose]()));
      await box[Symbol.asyncDispose]();
    },
  };
}

/** A small executable of this version, which hands everything else to the one under test. */
export function smallBuild(version: string, padding = 0): string {
  const answer = `[ "$1" != --version ] || exec echo agent-stream ${version}`;
  return `#!/bin/sh\n${answer}\nexec ${executable()} "$@"\n#${"x".repeat(padding)}\n`;
}

/** Every file in a folder, with what would show that it was rewritten. */
export function snapshot(folder: string): string {
  const args = [folder, "!", "-type", "d", "-exec", "ls", "-ldi", "{}", "+"];
  return new TextDecoder().decode(new Deno.Command("find", { args }).outputSync().stdout);
}
