/** A board of twenty machines, each a connection of its own to one sshd on loopback. CPU is read from /proc. */
import assert from "node:assert/strict";
import { sleep } from "../../../src/base/os/time.ts";
import { Far } from "../../monitor/ssh/far.ts";
import { executable, projectRoot, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { liveProcesses } from "../../support/processes.ts";
import { whereIs } from "../../support/sshd.ts";
import { terminal } from "../../support/tmux.ts";
import { cpuMs, type Figure } from "../measure.ts";

const MACHINES = 20;
const RECORDS = 500;
/** How long ago the oldest record ended. The board has more to draw when they are all recent. */
const HISTORIES = { "over 3 days": 72 * 3_600_000, "within the hour": 55 * 60_000 };
const CHANGES = 6;
const SETTLE_MS = 5000;
/** The lifetime of a remote shell, so that starting each again is counted. */
const IDLE_MS = 60_000;

export default async function board(box: Sandbox): Promise<Figure[]> {
  if (Deno.build.os !== "linux" || !whereIs("sshd")) {
    console.log("board: skipped, since it needs Linux and openssh-server");
    return [];
  }
  const plan = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
  await box.run(["run", "--id", "ended", "--agent", "claude", "--", "cat", plan]);
  const figures: Figure[] = [];
  for (const [history, ms] of Object.entries(HISTORIES)) {
    const measured = await measureBoard(box, Math.floor(ms / RECORDS));
    figures.push(...measured.map((figure) => ({ ...figure, name: `ended ${history}: ${figure.name}` })));
  }
  return figures;
}

async function measureBoard(box: Sandbox, runEveryMs: number): Promise<Figure[]> {
  const ended = JSON.parse(box.read(box.record("ended", "state.json")));
  await using server = await new Far().start();
  const machines = Array.from({ length: MACHINES }, (_, n) => ({ name: `far-${n}`, root: `~/${n}` }));
  const plant = (n: number): void => {
    server.root = `${server.home}/${n}`;
    server.plantOpen("open");
  };
  for (let n = 0; n < MACHINES; n++) {
    plant(n);
    for (let id = 1; id < RECORDS; id++) {
      const at = new Date(Date.now() - id * runEveryMs).toISOString();
      server.write(`r${id}/state.json`, { ...ended, id: `r${id}`, started_at: at, ended_at: at }, id * runEveryMs);
    }
  }
  const beating = setInterval(() => {
    for (const n of machines.keys()) Deno.utimeSync(`${server.home}/${n}/open/heartbeat.json`, new Date(), new Date());
  }, 2000);
  using _ = { [Symbol.dispose]: () => clearInterval(beating) };
  // ssh names a socket after the address, so each machine needs its own to get a connection of its own.
  const ssh = box.script(
    "ssh-each",
    `for last; do host=$prior prior=$last; done\nexec ssh -F ${server.dir}/config -o ControlPath=${server.dir}/s/$host "$@"`,
  );
  const env = { ...server.env, AGENT_STREAM_SSH: ssh };
  const file = box.write("board.json", JSON.stringify({ machines }));

  const started = performance.now();
  await using screen = await terminal(box, [executable(), "board", file], { columns: 140, rows: 50, env });
  await eventually(() => server.logins >= MACHINES);
  await eventually(async () => (await screen.capture()).includes(`${MACHINES * (RECORDS - 1)} ended`));
  const firstMs = performance.now() - started;
  await sleep(SETTLE_MS);

  const ours = (): number => {
    const ssh = liveProcesses().filter(({ command }) => /^ssh[ :]/.test(command) && command.includes(server.dir));
    return [screen.pid, ...ssh.map(({ pid }) => pid)].reduce((sum, pid) => sum + cpuMs(pid), 0);
  };
  const [before, ownBefore] = [await eventually(ours), cpuMs(screen.pid)];
  await sleep(IDLE_MS);
  const share = 100 * (await eventually(ours) - before) / IDLE_MS;
  const ownShare = 100 * (cpuMs(screen.pid) - ownBefore) / IDLE_MS;

  // Each change follows the poll that showed the last one, which is the worst moment.
  let slowestMs = 0;
  const path = `${server.home}/0/open/state.json`;
  for (let n = 0; n < CHANGES; n++) {
    const changedAt = performance.now();
    server.write(path, { ...JSON.parse(Deno.readTextFileSync(path)), step: `change-${n}` });
    await eventually(async () => (await screen.capture()).includes(`change-${n}`), { intervalMs: 50 });
    slowestMs = Math.max(slowestMs, performance.now() - changedAt);
  }
  assert.equal(server.logins, MACHINES);
  await screen.keys("q");

  const pause = { name: "pause between polls", value: 2 };
  return [
    { name: "every machine on screen", value: firstMs / 1000, unit: "s", baseline: pause },
    { name: "a change on screen, at worst", value: slowestMs / 1000, unit: "s", baseline: pause, target: { under: 3 } },
    {
      name: "board and ssh: CPU",
      value: share,
      unit: "%",
      baseline: { name: "one core", value: 100 },
      target: { under: 10 },
    },
    { name: "board alone: CPU", value: ownShare, unit: "%", baseline: { name: "with ssh", value: share } },
    await quietPollBytes(server),
  ];
}

async function quietPollBytes(server: Far): Promise<Figure> {
  const log = `${server.dir}/bytes`;
  server.loginWith(`tee -a ${log} | sh | tee -a ${log}`);
  const lookout = server.watch({ root: "~/1" });
  await lookout.poll();
  const first = Deno.statSync(log).size;
  await lookout.poll();
  await eventually(() => /\n>\w+\n$/.test(Deno.readTextFileSync(log)));
  const value = (Deno.statSync(log).size - first - Deno.statSync(`${server.home}/1/open/heartbeat.json`).size) / 1000;
  const baseline = { name: "first poll", value: first / 1000 };
  return { name: "a poll with no change, less heartbeats", value, unit: "KB", baseline, target: { under: 2 } };
}
