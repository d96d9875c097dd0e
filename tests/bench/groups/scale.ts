/** Ten times the input, through a pipe: time must grow in step, and memory not at all. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Figure, type Job, MEMORY_TARGET } from "../measure.ts";
import { claudeStream } from "../streams.ts";

export default async function scale(box: Sandbox): Promise<Figure[]> {
  const stream = await claudeStream(box);
  const copies = (times: number): string[] => Array(times).fill(stream);
  const run = (agent: string, ...worker: string[]): Job => ({
    command: [executable(), "run", "--agent", agent, "--check", "--", ...worker],
    leaves: box.streamHome,
  });
  const text = (source: string) => (times: number): Job =>
    run("text", "sh", "-c", `${source} | head -c ${times * 5e6}`);
  const work: Record<string, (times: number) => Job> = {
    "render, 500 MB": (times) => ({
      command: ["sh", "-c", 'cat "$@" | "$0" render claude-json', executable(), ...copies(times)],
    }),
    "run, 500 MB": (times) => run("claude", "cat", ...copies(times)),
    "text, 50 MB of new lines": text("seq -f 'compiling module number %.0f of the project' 9999999"),
    "text, 50 MB of one line repeated": text("yes 'still waiting for the lock on the build folder'"),
    "text, 50 MB in one line": text("tr '\\0' x </dev/zero"),
  };
  const figures: Figure[] = [];
  for (const [name, job] of Object.entries(work)) {
    const { tenth, whole } = await compare(box, { tenth: job(1), whole: job(10) });
    assert.ok(whole.cpuSeconds > tenth.cpuSeconds, `${name} did not read its input`);
    figures.push({
      name: `${name}: CPU`,
      value: whole.cpuSeconds,
      unit: "s",
      baseline: { name: "a tenth", value: tenth.cpuSeconds },
      target: { ratio: 11 },
    }, {
      name: `${name}: memory`,
      value: whole.peakMiB,
      unit: "MiB",
      baseline: { name: "a tenth", value: tenth.peakMiB },
      target: MEMORY_TARGET,
    });
  }
  return figures;
}
