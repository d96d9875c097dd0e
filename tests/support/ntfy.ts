import { existsSync } from "node:fs";
import { projectRoot } from "./cli.ts";
import { eventually } from "./eventually.ts";
import { freePort, whereIs } from "./sshd.ts";

const PROGRAM = `${projectRoot}/.cache/conda/ntfy/bin/ntfy`;
const hasNtfy = existsSync(PROGRAM);

/** A test that needs ntfy and perhaps more. Without them it is skipped, except in CI. */
export function ntfyTest(name: string, fn: () => Promise<void>, ...programs: string[]): void {
  const missing = [...hasNtfy ? [] : ["ntfy"], ...programs.filter((program) => !whereIs(program))].join(" and ");
  if (missing && Deno.env.get("CI")) throw new Error(`"${name}" needs ${missing}.`);
  Deno.test({ name: missing ? `${name} (skipped: .ci/run installs ${missing})` : name, ignore: !!missing, fn });
}

/** A real ntfy server on loopback. */
export class Ntfy {
  readonly dir = Deno.makeTempDirSync({ prefix: "as-ntfy-" });
  readonly origin = `http://127.0.0.1:${freePort()}`;
  readonly url = `${this.origin}/agents`;
  #child: Deno.ChildProcess | null = null;
  /** Sent when the test reads the topic. */
  token = "";

  /** `settings` are lines of its server.yml. */
  constructor(...settings: string[]) {
    const usual = [
      `listen-http: "${new URL(this.origin).host}"`,
      `cache-file: ${this.dir}/cache.db`,
      "visitor-request-limit-exempt-hosts: 127.0.0.1",
    ];
    Deno.writeTextFileSync(`${this.dir}/server.yml`, [...usual, ...settings].join("\n").replaceAll("$DIR", this.dir));
  }

  async start(): Promise<this> {
    this.#child = this.#command(["serve"], "null").spawn();
    await eventually(async () => (await (await fetch(`${this.origin}/v1/health`)).json()).healthy);
    return this;
  }

  /** Runs `ntfy user`, `access` or `token`, and gives what it said. */
  async manage(...args: string[]): Promise<string> {
    const { stdout, stderr } = await this.#command(args, "piped").output();
    return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  }

  /** What a phone that subscribes would get. */
  async events(topic = "agents") {
    const headers = this.token ? { authorization: `Bearer ${this.token}` } : {};
    const text = await (await fetch(`${this.origin}/${topic}/json?poll=1&since=all`, { headers })).text();
    return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  async messages() {
    return (await this.events()).filter(({ event }) => event === "message");
  }

  message(index: number) {
    return eventually(async () => (await this.messages())[index] ?? false);
  }

  /** Does what the app does when a button is tapped. */
  async tap(message, label: string): Promise<number> {
    const { url, method = "POST", headers, body } = message.actions.find((action) => action.label === label);
    const response = await fetch(url, { method, headers, body });
    await response.body?.cancel();
    return response.status;
  }

  async stop(): Promise<void> {
    this.#child?.kill("SIGKILL");
    await this.#child?.status;
    this.#child = null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    Deno.removeSync(this.dir, { recursive: true });
  }

  #command([name, ...rest]: string[], output: "null" | "piped"): Deno.Command {
    const args = [name, "--config", `${this.dir}/server.yml`, ...rest];
    const env = { HOME: this.dir, NTFY_PASSWORD: "test password" };
    return new Deno.Command(PROGRAM, { args, env, clearEnv: true, stdin: "null", stdout: output, stderr: output });
  }
}
