/** What one short command costs, beside an empty Deno program. */
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Figure, type Job } from "../measure.ts";

/** `time` counts in hundredths of a second, too coarse for a single start. */
const STARTS = 10;

function repeated(...command: string[]): Job {
  return { command: ["sh", "-c", `for _ in $(seq ${STARTS}); do "$@" || exit; done`, "sh", ...command] };
}

export default async function startup(box: Sandbox): Promise<Figure[]> {
  const { empty, ...costs } = await compare(box, {
    "empty": repeated(Deno.execPath(), "run", "--no-config", box.write("empty.js", "")),
    "--version": repeated(executable(), "--version"),
    "render, no input": repeated(executable(), "render", "claude-json"),
    "run, silent worker": repeated(executable(), "run", "--agent", "text", "--", "true"),
  });
  return Object.entries(costs).map(([name, cost]) => ({
    name: `${name}: CPU`,
    value: cost.cpuSeconds * 1000 / STARTS,
    unit: "ms",
    baseline: { name: "empty Deno", value: empty.cpuSeconds * 1000 / STARTS },
  }));
}
