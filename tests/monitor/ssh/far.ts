/** A machine behind the private sshd, with one open run and one that has ended. */
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { MachineMonitor } from "../../../src/monitor/machine-monitor.ts";
import { SshConnection } from "../../../src/monitor/ssh/connection.ts";
import { SshMachine } from "../../../src/monitor/ssh/ssh-machine.ts";
import { hostIdentity } from "../../../src/base/processes/host-identity.ts";
import { systemTable } from "../../../src/base/processes/process-table.ts";
import { liveProcesses } from "../../support/processes.ts";
import { Sshd } from "../../support/sshd.ts";
import { endedState, openState } from "../records.ts";

export const LOGIN = 'exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"';
export const SOUND = ["ended done", "open working"];

/** A heartbeat that names this process as the recorder. */
export function heartbeat(changes: object = {}) {
  const recorder = { pid: Deno.pid, started: systemTable.get(Deno.pid)!.started, ...hostIdentity() };
  const activity = { processes: 1, cpu_ms: 0, io_bytes: 0, silent_s: 0, inactive_s: 0, worker: null, strays: [] };
  return { schema: "agent-stream/heartbeat/1", beat: 1, stall_after_s: 300, ...recorder, ...activity, ...changes };
}

export class Far extends Sshd {
  root = `${this.home}/.agent-stream/runs`;
  #machines: SshMachine[] = [];

  write(path: string, content: string | object, agoMs = 0): string {
    const file = path.startsWith("/") ? path : `${this.root}/${path}`;
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.writeTextFileSync(`${file}.tmp`, typeof content === "string" ? content : JSON.stringify(content));
    Deno.utimeSync(`${file}.tmp`, new Date(), new Date(Date.now() - agoMs));
    Deno.renameSync(`${file}.tmp`, file);
    return file;
  }

  plantOpen(id: string, beat: object = {}): void {
    this.write(`${id}/state.json`, openState(id), 5000);
    this.write(`${id}/heartbeat.json`, heartbeat(beat));
  }

  plantPair(): this {
    this.plantOpen("open");
    this.write("ended/state.json", endedState("ended", "success"), 5000);
    return this;
  }

  /** Puts a shell script in a folder for the far side's PATH, and returns the folder. */
  tool(name: string, script: string): string {
    Deno.chmodSync(this.write(`${this.dir}/tools/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
    return `${this.dir}/tools`;
  }

  watch({ host = "far", root = "~/.agent-stream/runs", deadlineMs = 20_000, env = {} } = {}): MachineMonitor {
    const machine = new SshMachine({ name: host, root, deadlineMs }, new SshConnection(host, { ...this.env, ...env }));
    this.#machines.push(machine);
    return new MachineMonitor(machine);
  }

  /** The ssh processes that are running a command here. */
  get clients() {
    return liveProcesses().filter(({ command }) => command.includes(`-F ${this.dir}/`) && command.endsWith(" sh"));
  }

  get master() {
    return liveProcesses().find(({ command }) => command.startsWith(`ssh: ${this.dir}/`))!;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#machines.map((machine) => machine.close()));
    await super[Symbol.asyncDispose]();
  }
}

export function far(...sshdOptions: string[]): Promise<Far> {
  return new Far().plantPair().start(...sshdOptions);
}

export function entries({ live, recent, history }: MachineMonitor) {
  return [...live, ...recent, ...history];
}

/** Polls, and gives "ID HEALTH" for each run and the reason for a machine's own row. */
export async function rows(lookout: MachineMonitor): Promise<string[]> {
  await lookout.poll();
  return entries(lookout).map(({ id, health, reason }) => id === null ? reason : `${id} ${health}`).sort();
}

export async function assertNoSignal(lookout: MachineMonitor, reason: RegExp): Promise<void> {
  const all = await rows(lookout);
  const own = all.filter((row) => row.startsWith("No signal"));
  assert.equal(own.length, 1, all.join("\n"));
  assert.match(own[0], reason);
  assert.ok(lookout.live.every(({ health }) => health === "offline"));
}
