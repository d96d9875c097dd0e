/** What it costs to narrate and to record 50 MB of agent output, beside `jq -c .` on the same bytes. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Cost, type Figure } from "../measure.ts";
import { claudeStream, FINAL_ANSWER } from "../streams.ts";

export default async function throughput(box: Sandbox): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const partial of [false, true]) {
    const stream = await claudeStream(box, { partial });
    const { jq, render, run } = await compare(box, {
      jq: { command: ["jq", "-c", "."], stdin: stream },
      render: { command: [executable(), "render", "claude-json"], stdin: stream, stdout: box.path("lines") },
      run: {
        command: [executable(), "run", "--agent", "claude", "--check", "--", "cat", stream],
        stdout: box.path("pane"),
      },
    });
    for (const shown of ["lines", "pane"]) assert.ok(box.read(shown).includes(FINAL_ANSWER), `${shown} is incomplete`);
    const suffix = partial ? ", partial messages" : "";
    figures.push(...rows(`render${suffix}`, render, jq, 0.5), ...rows(`run${suffix}`, run, jq, 1));
  }
  return figures;
}

function rows(name: string, cost: Cost, jq: Cost, ratio: number): Figure[] {
  const baseline = (value: number) => ({ name: "jq -c .", value });
  return [
    { name: `${name}: CPU`, value: cost.cpuSeconds, unit: "s", baseline: baseline(jq.cpuSeconds), target: { ratio } },
    {
      name: `${name}: memory`,
      value: cost.peakMiB,
      unit: "MiB",
      baseline: baseline(jq.peakMiB),
      target: { under: 80 },
    },
  ];
}
