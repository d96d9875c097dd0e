/** What it costs to narrate and to record 50 MB of agent output, beside `jq -c .` and bare parsing of the same bytes. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Cost, type Figure, type Job, MEMORY_TARGET } from "../measure.ts";
import { onTerminal } from "../pty.ts";
import { claudeStream, FINAL_ANSWER } from "../streams.ts";

/** Versions of jq differ in speed, so BENCH_JQ can name a second one to be held to. */
const JQS = ["jq", ...Deno.env.get("BENCH_JQ")?.split(":") ?? []];
const FLOOR = [Deno.execPath(), "run", "--no-config", join(import.meta.dirname!, "../floor.mjs")];
const LEAST_RECORDER = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-config",
  join(import.meta.dirname!, "../floor-recorder.mjs"),
];

export default async function throughput(box: Sandbox): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const partial of [false, true]) {
    const stream = await claudeStream(box, { partial });
    const record = [executable(), "run", "--agent", "claude", "--check", "--", "cat", stream];
    const jqJobs: Record<string, Job> = {};
    for (const program of JQS) {
      const version = (await box.run(["--version"], { program })).stdout.trim();
      jqJobs[version] = { command: [program, "-c", "."], stdin: stream };
    }
    const { floor, least, render, run, themed, ...jqs } = await compare<string>(box, {
      ...jqJobs,
      floor: { command: FLOOR, stdin: stream },
      least: { command: [...LEAST_RECORDER, box.path("saved"), "cat", stream], leaves: box.path("saved") },
      render: { command: [executable(), "render", "claude-json"], stdin: stream, stdout: box.path("lines") },
      run: { command: record, stdout: box.path("pane"), leaves: box.streamHome },
      themed: { command: onTerminal(record), stdout: box.path("screen"), leaves: box.streamHome },
    });
    for (const shown of ["lines", "pane", "screen"]) {
      assert.ok(box.read(shown).includes(FINAL_ANSWER), `${shown} is incomplete`);
    }
    const rows = (what: string, cost: Cost, ratio: number): Figure[] => {
      const name = partial ? `${what}, partial` : what;
      const cpu = { name: `${name}: CPU`, value: cost.cpuSeconds, unit: "s" };
      return [
        ...Object.entries(jqs).map(([version, jq]) => ({
          ...cpu,
          baseline: { name: version, value: jq.cpuSeconds },
          target: { ratio },
        })),
        { ...cpu, baseline: { name: "parsing alone", value: floor!.cpuSeconds } },
        {
          name: `${name}: memory`,
          value: cost.peakMiB,
          unit: "MiB",
          baseline: { name: "parsing alone", value: floor!.peakMiB },
          target: MEMORY_TARGET,
        },
      ];
    };
    for (const [version, jq] of Object.entries(jqs)) {
      const name = `saving and parsing alone${partial ? ", partial" : ""}: CPU`;
      figures.push({ name, value: least!.cpuSeconds, unit: "s", baseline: { name: version, value: jq.cpuSeconds } });
    }
    figures.push(...rows("render", render!, 0.45), ...rows("run", run!, 0.35), ...rows("run, terminal", themed!, 0.8));
  }
  return figures;
}
