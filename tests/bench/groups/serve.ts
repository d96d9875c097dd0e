/** An idle `serve` over 10,000 records with 20 open pages, and how soon they hear of a change. Read from /proc. */
import { sleep } from "../../../src/base/os/time.ts";
import { projectRoot, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { serve } from "../../web/served.ts";
import { cpuMs, type Figure } from "../measure.ts";

const RECORDS = 10_000;
const PAGES = 20;
const SETTLE_MS = 4000;
const IDLE_MS = 12_000;

export default async function served(box: Sandbox): Promise<Figure[]> {
  if (Deno.build.os !== "linux") return console.log("serve: skipped, since it needs Linux"), [];
  const plan = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
  await box.run(["run", "--id", "ended", "--agent", "claude", "--", "cat", plan]);
  const ended = JSON.parse(box.read(box.record("ended", "state.json")));
  const plant = (id: string, ageMs: number): void => {
    const at = new Date(Date.now() - ageMs).toISOString();
    box.write(box.record(id, "state.json"), JSON.stringify({ ...ended, id, started_at: at, ended_at: at }));
    // A file that was written just before the server started would be read a second time.
    Deno.utimeSync(box.record(id, "state.json"), new Date(at), new Date(at));
  };
  for (let n = 1; n < RECORDS; n++) plant(`r${n}`, n * 60_000);
  const { ask, process } = await serve(box);
  let hear = (_text: string): void => {};
  let loaded = false;
  for (let page = 1; page <= PAGES; page++) {
    const write = (text: string): void => {
      loaded ||= text.includes("event: board");
      if (page === PAGES) hear(text);
    };
    (await ask("/api/events")).body!.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }))
      .catch(() => {});
  }
  await eventually(() => loaded);
  // So that the memory includes whatever a listing leaves behind.
  await (await ask("/api/runs")).json();
  await sleep(SETTLE_MS);
  const before = cpuMs(process.pid);
  await sleep(IDLE_MS);
  const share = 100 * (cpuMs(process.pid) - before) / IDLE_MS;
  const memory = Number(/VmRSS:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${process.pid}/status`))![1]) / 1024;
  let slowest = 0;
  for (const id of ["new-a", "new-b", "new-c"]) {
    const started = performance.now();
    await new Promise<void>((heard) => (hear = (text) => void (text.includes(id) && heard()), plant(id, 0)));
    slowest = Math.max(slowest, performance.now() - started);
  }
  const lines = box.read(box.record("ended", "display.txt")).repeat(1000);
  while (Deno.statSync(box.record("ended", "display.txt")).size < 200e6) {
    Deno.writeTextFileSync(box.record("ended", "display.txt"), lines, { append: true });
  }
  const asked = performance.now();
  await (await ask("/api/page/runs/ended/narration")).json();
  const opening = performance.now() - asked;
  const figure = (name: string, value: number, unit: string, under: number): Figure => (
    { name, value, unit, baseline: { name: "the limit", value: under }, target: { under } }
  );
  return [
    figure("idle CPU", share, "% of a core", 3),
    figure("idle memory", memory, "MiB", 120),
    figure("a new record reaches a page, slowest", slowest, "ms", 1000),
    figure("the end of a 200 MB display", opening, "ms", 200),
  ];
}
