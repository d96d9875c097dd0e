/** Fifty real runs printing at once, and a watcher on them that is being typed at. */
import assert from "node:assert/strict";
import { sleep } from "../../../src/base/os/time.ts";
import { executable, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { type Figure, percentile } from "../measure.ts";
import { Pty } from "../pty.ts";
import { claudeStream, FINAL_ANSWER } from "../streams.ts";

const RUNS = 50;
const BYTES_EACH = 4e6;
const KEY_PAUSE_MS = 20;
/** Waits for the end of the gate, a FIFO, and then prints 20 events five times a second. */
const WORKER = `exec <"$1"; : >"$2"; cat; awk '{ print } NR % 20 == 0 { fflush(); system("sleep 0.2") }' "$0"`;

export default async function crowd(box: Sandbox): Promise<Figure[]> {
  const stream = await claudeStream(box, { bytes: BYTES_EACH });
  await box.run(["gate"], { program: "mkfifo" });
  const gate = await Deno.open(box.path("gate"), { read: true, write: true });
  const ids = Array.from({ length: RUNS }, (_, n) => `crowd-${n}`);
  const runs = ids.map((id) => {
    const run = ["run", "--id", id, "--name", id, "--agent", "claude", "--", "sh", "-c", WORKER, stream, "gate", id];
    // Reading fifty panes here would delay the timing of the keys.
    return box.spawn(["-c", 'exec "$@" >"$0"', `${id}.pane`, executable(), ...run], { program: "sh" });
  });
  await eventually(() => ids.map((id) => Deno.statSync(box.path(id))));

  const watcher = new Pty(box, [executable(), "watch"]);
  await watcher.shows("crowd-");
  const shell = new Pty(box, ["sh", "-c", "while read -r _; do echo answered; done"]);
  const times = { watcher: [] as number[], shell: [] as number[] };
  gate.close();
  while (runs.some((run) => !run.exited)) {
    // The key opens the help, and closes it again.
    for (const shown of ["a page down", "crowd-"]) {
      times.watcher.push(await watcher.time(() => watcher.process.write("?"), shown));
      await sleep(KEY_PAUSE_MS);
      times.shell.push(await shell.time(() => shell.process.write("\n"), "answered"));
      await sleep(KEY_PAUSE_MS);
    }
  }

  const sent = Deno.readFileSync(stream);
  let lost = 0;
  for (const id of ids) {
    assert.ok(box.read(`${id}.pane`).includes(FINAL_ANSWER), `the pane of ${id} is incomplete`);
    const { kind, capture } = JSON.parse(box.read(box.record(id, "state.json"))).outcome;
    assert.deepEqual([kind, capture], ["success", "complete"]);
    const kept = Deno.readFileSync(box.record(id, "events.jsonl"));
    lost += sent.reduce((wrong, byte, at) => wrong + Number(kept[at] !== byte), Math.max(0, kept.length - sent.length));
  }
  const keyToScreen = (name: string, share: number): Figure => ({
    name: `key to screen, ${name}`,
    value: percentile(times.watcher, share),
    unit: "ms",
    baseline: { name: "a shell", value: percentile(times.shell, share) },
  });
  const printed = { name: "printed", value: RUNS * sent.length };
  return [
    { name: "lost or changed", value: lost, unit: "bytes", baseline: printed, target: { under: 1 } },
    keyToScreen("median", 50),
    { ...keyToScreen("99th percentile", 99), target: { under: 100 } },
  ];
}
