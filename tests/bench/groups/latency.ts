/** From a worker's line to the pane on a terminal, beside the same worker writing straight to one. */
import { sleep } from "../../../src/base/os/time.ts";
import { executable, type Sandbox } from "../../support/cli.ts";
import { type Figure, percentile } from "../measure.ts";
import { Pty } from "../pty.ts";

const LINES = 1000;
const PAUSE_MS = 5;

function event(n: number): Uint8Array {
  const content = [{ type: "tool_use", id: `t${n}`, name: "Bash", input: { command: `line-${n}-end` } }];
  const result = [{ type: "tool_result", tool_use_id: `t${n}`, content: "ok" }];
  const events = [{ type: "assistant", message: { content } }, { type: "user", message: { content: result } }];
  return new TextEncoder().encode(events.map((each) => `${JSON.stringify(each)}\n`).join(""));
}

/** The worker is `cat` on a FIFO, so one clock times both ends. */
async function echoing(box: Sandbox, name: string, prefix: string[]) {
  const path = box.path(name);
  await box.run([path], { program: "mkfifo" });
  const pty = new Pty(box, [...prefix, "cat", path]);
  return { pty, fifo: await Deno.open(path, { write: true }), times: [] as number[] };
}

export default async function latency(box: Sandbox): Promise<Figure[]> {
  const bare = await echoing(box, "bare", []);
  const run = await echoing(box, "run", [executable(), "run", "--agent", "claude", "--"]);
  for (let n = 0; n < LINES; n++) {
    for (const { pty, fifo, times } of [bare, run]) {
      times.push(await pty.time(() => fifo.writeSync(event(n)), `line-${n}-end`));
      await sleep(PAUSE_MS);
    }
  }
  for (const { fifo } of [bare, run]) fifo.close();
  const figure = (name: string, share: number): Figure => ({
    name: `line to pane, ${name}`,
    value: percentile(run.times, share),
    unit: "ms",
    baseline: { name: "cat alone", value: percentile(bare.times, share) },
  });
  return [figure("median", 50), { ...figure("99th percentile", 99), target: { under: 20 } }, figure("worst", 100)];
}
