/** An idle board of 100 machines with 2,000 records each: a connection apiece to one sshd on loopback. */
import assert from "node:assert/strict";
import { sleep } from "../../../src/base/os/time.ts";
import { Far } from "../../monitor/ssh/far.ts";
import { executable, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { liveProcesses } from "../../support/processes.ts";
import { whereIs } from "../../support/sshd.ts";
import { terminal } from "../../support/tmux.ts";
import { cpuMs, type Figure } from "../measure.ts";
import { plantPastRuns } from "../past-runs.ts";

const MACHINES = 100;
const RECORDS = 2000;
const POLL_MS = 2000;
const SETTLE_MS = 10_000;
/** The lifetime of a remote shell, so that starting each again is counted. */
const IDLE_MS = 60_000;

export default async function largeBoard(box: Sandbox): Promise<Figure[]> {
  if (Deno.build.os !== "linux" || !whereIs("sshd")) {
    console.log("large-board: skipped, since it needs Linux and openssh-server");
    return [];
  }
  await using server = await new Far().start(`MaxStartups=${2 * MACHINES}`);
  await plantPastRuns(box, server.root, RECORDS - 1);
  server.plantOpen("open");
  const beat = (): void => Deno.utimeSync(`${server.root}/open/heartbeat.json`, new Date(), new Date());
  const beating = setInterval(beat, 2000);
  using _ = { [Symbol.dispose]: () => clearInterval(beating) };
  await sleep(POLL_MS);
  // The machines share one folder and these cores, so `find` lists it once and then repeats itself.
  const [listing, polls] = [`${server.dir}/listing`, server.write(`${server.dir}/polls`, "")];
  const tools = server.tool(
    "find",
    `printf . >>${polls}\n[ -s ${listing} ] || { ${whereIs("find")} "$@" >${listing}.$$; mv ${listing}.$$ ${listing}; }
exec cat ${listing}`,
  );
  server.loginWith(`PATH=${tools}:$PATH exec /bin/sh`);
  // ssh names a socket after the address, so each machine needs its own to get a connection of its own.
  const ssh = box.script(
    "ssh-each",
    `for last; do host=$prior prior=$last; done\nexec ssh -F ${server.dir}/config -o ControlPath=${server.dir}/s/$host "$@"`,
  );
  const machines = Array.from({ length: MACHINES }, (_, n) => ({ name: `far-${n}` }));
  const file = box.write("board.json", JSON.stringify({ machines }));
  const options = { columns: 140, rows: 50, env: { ...server.env, AGENT_STREAM_SSH: ssh } };

  const figures: Figure[] = [];
  for (const start of ["with no index", "with its index"]) {
    const started = performance.now();
    await using screen = await terminal(box, [executable(), "board", file], options);
    const isFull = async (): Promise<boolean> => (await screen.capture()).includes(`${MACHINES * (RECORDS - 1)} ended`);
    await eventually(isFull, { intervalMs: 500, timeoutMs: 600_000 });
    const baseline = { name: "its CPU", value: cpuMs(screen.pid) / 1000 };
    figures.push({
      name: `every machine on screen, ${start}`,
      value: (performance.now() - started) / 1000,
      unit: "s",
      baseline,
    });
    await sleep(SETTLE_MS);
    if (start === "with its index") {
      figures.push(...await idleCpu(screen.pid, server.dir, () => Deno.statSync(polls).size));
      assert.match(await screen.capture(), new RegExp(`${MACHINES} open`));
    }
    const status = Deno.readTextFileSync(`/proc/${screen.pid}/status`);
    const [value, peak] = ["VmRSS", "VmHWM"].map((key) => Number(status.match(`${key}:\\s*(\\d+)`)![1]) / 1024);
    const memory = { value: value!, unit: "MiB", baseline: { name: "its peak", value: peak! }, target: { under: 250 } };
    figures.push({ name: `idle memory, started ${start}`, ...memory });
    await screen.keys("q");
    await screen.exitCode();
  }
  return figures;
}

/** A far side that is short of cores answers less often, so the shares are scaled up to the full rate of polls. */
async function idleCpu(board: number, sshFolder: string, polls: () => number): Promise<Figure[]> {
  const read = (): number[] => {
    const ssh = liveProcesses().filter(({ command }) => /^ssh[ :]/.test(command) && command.includes(sshFolder));
    return [cpuMs(board), ssh.reduce((sum, { pid }) => sum + cpuMs(pid), 0), polls()];
  };
  const before = await eventually(read);
  await sleep(IDLE_MS);
  const [own, ssh, polled] = (await eventually(read)).map((value, at) => value - before[at]!);
  const due = MACHINES * IDLE_MS / POLL_MS;
  const share = (ms: number): number => 100 * ms / IDLE_MS * Math.max(1, due / polled!);
  const baseline = { name: "one core", value: 100 };
  return [
    { name: "idle board and ssh: CPU", value: share(own! + ssh!), unit: "%", baseline, target: { under: 15 } },
    { name: "idle board alone: CPU", value: share(own!), unit: "%", baseline },
    { name: "polls in a minute", value: polled!, unit: "", baseline: { name: "one each 2 s", value: due } },
  ];
}
