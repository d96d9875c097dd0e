/** deno task bench [NAME...]: runs the files in groups/ and exits 1 if a target is missed. */
import { cpus } from "node:os";
import { executableUnderTest } from "../../scripts/build.ts";
import { exists, task, TaskError } from "../../scripts/project.ts";
import { sandbox } from "../support/cli.ts";
import type { Figure, Group } from "./measure.ts";

const GROUPS = new URL("groups/", import.meta.url);

function isMet({ value, baseline, target }: Figure): boolean {
  if (!target) return true;
  return "ratio" in target ? value <= target.ratio * baseline.value : value < target.under;
}

function cells(figure: Figure): string[] {
  const { name, value, unit, baseline, target } = figure;
  const amount = (number: number): string => `${number.toFixed(number < 10 ? 2 : 0)} ${unit}`;
  const ratio = target && "under" in target ? "" : `${(value / baseline.value).toFixed(2)}x`;
  const goal = !target ? "" : "ratio" in target ? `at most ${target.ratio}x` : `under ${amount(target.under)}`;
  const verdict = !target ? "" : isMet(figure) ? "met" : "MISSED";
  return [name, amount(value), `${amount(baseline.value)} (${baseline.name})`, ratio, goal, verdict];
}

function table(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  ").trimEnd()).join("\n");
}

await task("bench", async () => {
  const known = [...Deno.readDirSync(GROUPS)].map((entry) => entry.name.replace(/\.ts$/, "")).sort();
  const unknown = Deno.args.find((name) => !known.includes(name));
  if (unknown) throw new TaskError(`no benchmark is called "${unknown}". Choose from ${known.join(", ")}.`);
  if (!exists("/usr/bin/time")) throw new TaskError("/usr/bin/time is missing. Install the `time` package.");
  Deno.env.set("AGENT_STREAM_BIN", await executableUnderTest());

  console.log(`${cpus()[0]?.model}, ${navigator.hardwareConcurrency} cores, Deno ${Deno.version.deno}`);
  let allMet = true;
  for (const name of Deno.args.length ? Deno.args : known) {
    const group: Group = (await import(new URL(`${name}.ts`, GROUPS).href)).default;
    await using box = sandbox();
    const figures = await group(box);
    console.log(`\n${table([[name, "measured", "baseline", "ratio", "target"], ...figures.map(cells)])}`);
    allMet &&= figures.every(isMet);
  }
  return allMet ? 0 : 1;
});
