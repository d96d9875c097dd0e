/** What it costs to look at a great many runs, and to keep one open. Idle figures are read from /proc. */
import assert from "node:assert/strict";
import { sleep } from "../../../src/base/os/time.ts";
import { executable, projectRoot, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { terminal } from "../../support/tmux.ts";
import { compare, cpuMs, type Figure } from "../measure.ts";

const ENDED = 10_000;
const OPEN = 50;
const SETTLE_MS = 4000;
const IDLE_MS = 12_000;

function procField(pid: number, file: string, name: string): number {
  return Number(Deno.readTextFileSync(`/proc/${pid}/${file}`).match(new RegExp(`^${name}:\\s*(\\d+)`, "m"))![1]);
}

function limited(name: string, value: number, unit: string, under: number, baseline: Figure["baseline"]): Figure {
  return { name, value, unit, baseline, target: { under } };
}

export default async function fleet(box: Sandbox): Promise<Figure[]> {
  const plan = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
  const run = (
    id: string,
    script: string,
  ): string[] => ["run", "--id", id, "--agent", "claude", "--", "sh", "-c", script, plan];
  await box.run(run("ended", 'cat "$0"'));
  const recorder = box.spawn(run("open", 'head -n 12 "$0"; sleep 600'));
  await eventually(() => box.read(box.record("open", "state.json")).includes('"running"'));
  const copy = (from: string, count: number): void => {
    const state = JSON.parse(box.read(box.record(from, "state.json")));
    for (let n = 1; n < count; n++) {
      box.write(box.record(`${from}-${n}`, "state.json"), JSON.stringify({ ...state, id: `${from}-${n}` }));
    }
  };
  copy("ended", ENDED);
  copy("open", OPEN);
  // The other open records share the one real recorder's heartbeat.
  const beat = (): void => {
    const text = box.read(box.record("open", "heartbeat.json"));
    for (let n = 1; n < OPEN; n++) {
      Deno.renameSync(box.write("beat", text), box.record(`open-${n}`, "heartbeat.json"));
    }
  };
  beat();
  const timer = setInterval(beat, 2000);
  using _ = { [Symbol.dispose]: () => clearInterval(timer) };

  const { list, jq } = await compare(box, {
    list: { command: [executable(), "list", "--json"], stdout: box.path("list.json") },
    jq: { command: ["sh", "-c", 'cd "$0" && jq -c . */state.json', `${box.streamHome}/runs`] },
  });
  assert.equal(JSON.parse(box.read("list.json")).length, ENDED + OPEN);
  const figures: Figure[] = [{
    name: "list --json: CPU",
    value: list.cpuSeconds,
    unit: "s",
    baseline: { name: "jq -c .", value: jq.cpuSeconds },
    target: { ratio: 1.5 },
  }];
  if (Deno.build.os !== "linux") return figures;

  await using watcher = await terminal(box, [executable(), "watch"], { columns: 120, rows: 40 });
  await watcher.waitFor(`${OPEN} open`);
  await sleep(SETTLE_MS);
  const before = [watcher.pid, recorder.pid].map(cpuMs);
  await sleep(IDLE_MS);
  const [watching, recording] = [watcher.pid, recorder.pid].map((pid, at) =>
    100 * (cpuMs(pid) - before[at]!) / IDLE_MS
  );
  const core = { name: "one core", value: 100 };
  const resident = (pid: number): number => procField(pid, "status", "VmRSS") / 1024;
  return [
    ...figures,
    limited("idle recorder: CPU", recording!, "%", 0.5, core),
    limited("idle watcher: CPU", watching!, "%", 2, core),
    limited("idle watcher: memory", resident(watcher.pid), "MiB", 120, {
      name: "idle recorder",
      value: resident(recorder.pid),
    }),
    await openLongDisplay(box),
  ];
}

async function openLongDisplay(box: Sandbox): Promise<Figure> {
  const env = { AGENT_STREAM_HOME: box.path("long") };
  await box.run(["run", "--id", "r", "--agent", "text", "--", "true"], { env });
  const display = box.path("long/runs/r/display.txt");
  const megabyte = "[tool] Bash make all\n[done] Bash\nThe build passed\n".repeat(20_000);
  for (let n = 0; n < 200; n++) Deno.writeTextFileSync(display, megabyte, { append: n > 0 });
  Deno.writeTextFileSync(display, "The very last line\n", { append: true });

  await using watcher = await terminal(box, [executable(), "watch"], { columns: 120, rows: 40, env });
  await watcher.waitFor("1 ended");
  const before = procField(watcher.pid, "io", "rchar");
  await watcher.keys("Enter");
  await watcher.waitFor("The very last line");
  const read = (procField(watcher.pid, "io", "rchar") - before) / 1e6;
  return limited("opening a long run: read", read, "MB", 1, {
    name: "display",
    value: Deno.statSync(display).size / 1e6,
  });
}
