/** `search` over copies of a real Claude Code run, against grep on the files that it reads. */
import assert from "node:assert/strict";
import { executable, projectRoot, type Sandbox } from "../../support/cli.ts";
import { compare, type Figure, type Job } from "../measure.ts";

const RECORDS = 20_000;
const ONE_IN = 1000;
const SEARCHED = ["task.txt", "display.txt", "answer.txt"];

export default async function search(box: Sandbox): Promise<Figure[]> {
  const plan = `${projectRoot}/fixtures/streams/claude/plan.jsonl`;
  await box.run(["run", "--id", "first", "--agent", "claude", "Add sub to calc.py", "--", "cat", plan]);
  const files = [...SEARCHED, "state.json"].map((name) => [name, box.read(box.record("first", name))] as const);
  for (let n = 1; n < RECORDS; n++) {
    for (const [name, text] of files) {
      const own = text.replace('"id":"first"', `"id":"run-${n}"`);
      box.write(box.record(`run-${n}`, name), n % ONE_IN === 1 ? own.replaceAll("calc.py", "ledger.py") : own);
    }
  }
  const ours = (...args: string[]): Job => ({ command: [executable(), "search", ...args] });
  const grep = (text: string): Job => ({
    command: ["grep", "-rF", text, ...SEARCHED.map((name) => `--include=${name}`), box.record("")],
    // With the null device there, GNU grep stops at a file's first match.
    stdout: box.path("grep.txt"),
  });
  assert.equal(JSON.parse((await box.run(["search", "ledger", "--json"])).stdout).runs.length, RECORDS / ONE_IN);
  const costs = await compare(box, {
    grepRare: grep("ledger"),
    rare: ours("ledger"),
    regex: ours("--regex", "ledger\\.(py|ts)"),
    touched: ours("--touched", "ledger.py"),
    grepCommon: grep("calc"),
    common: ours("calc"),
    filtered: ours("calc", "--agent", "claude"),
  });
  const figure = (name: string, job: keyof typeof costs, baseline: keyof typeof costs = "grepRare"): Figure => ({
    name: `20,000 records, ${name}: CPU`,
    value: costs[job].cpuSeconds,
    unit: "s",
    baseline: { name: "grep -rF", value: costs[baseline].cpuSeconds },
    target: { ratio: 2 },
  });
  return [
    figure("a word in 20", "rare"),
    figure("--regex", "regex"),
    figure("--touched", "touched"),
    figure("a word in all", "common", "grepCommon"),
    { ...figure("a word in all, with a filter", "filtered", "grepCommon"), target: undefined },
  ];
}
