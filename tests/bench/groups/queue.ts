/** What it costs to add many tasks, and how soon a freed slot is filled. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { type Figure, measure, percentile } from "../measure.ts";

const HANDOVERS = 10;
const ADD = ["queue", "add", "--format", "text"];

/** The queue is paused, so that only the adding is measured. */
async function cpuToAdd(box: Sandbox, count: number): Promise<number> {
  const env = { AGENT_STREAM_HOME: box.path(`home-${count}`) };
  const files = Array.from({ length: count }, (_, n) => box.write(`tasks/t${n}.md`, `task ${n}\n`));
  await box.run(["queue", "pause"], { env });
  const { cpuSeconds } = await measure(box, { command: [executable(), ...ADD, ...files, "--", "true"], env });
  await eventually(async () => !JSON.parse((await box.run(["queue", "--json"], { env })).stdout).served);
  return cpuSeconds * 1000;
}

/** From the last act of each task to the first of the next, as the times of the files that they make. */
async function handovers(box: Sandbox): Promise<number[]> {
  const marks = box.path("marks");
  Deno.mkdirSync(marks);
  const files = Array.from({ length: HANDOVERS + 1 }, (_, n) => box.write(`tasks/h${n}.md`, "mark\n"));
  await box.run([...ADD, "--jobs", "1", ...files, "--", "sh", "-c", `: >"${marks}/$$"`]);
  assert.equal((await box.run(["queue", "wait"])).code, 0);
  await eventually(async () => !JSON.parse((await box.run(["queue", "--json"])).stdout).served);
  const times = [...Deno.readDirSync(marks)].map(({ name }) => Number(Deno.statSync(`${marks}/${name}`).mtime));
  return times.sort((a, b) => a - b).slice(1).map((time, at) => time - times[at]!);
}

export default async function queue(box: Sandbox): Promise<Figure[]> {
  const gaps = await handovers(box);
  const [few, many] = [await cpuToAdd(box, 100), await cpuToAdd(box, 1000)];
  return [
    {
      name: "CPU to add 1,000 tasks",
      value: many,
      unit: "ms",
      baseline: { name: "100 tasks", value: few },
      target: { ratio: 10 },
    },
    {
      name: "filling a freed slot, worst",
      value: percentile(gaps, 100),
      unit: "ms",
      baseline: { name: "median", value: percentile(gaps, 50) },
      target: { under: 1000 },
    },
  ];
}
