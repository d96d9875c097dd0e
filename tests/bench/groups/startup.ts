/** What one short command costs, beside an empty Deno program, and beside the release that BENCH_EARLIER names. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Cost, type Figure, type Job } from "../measure.ts";

/** `time` counts in hundredths of a second, too coarse for a single start. */
const STARTS = 20;
const EARLIER = Deno.env.get("BENCH_EARLIER");
const TARGETS: Record<string, number> = { "render, no input": 3, "state": 3, "hook, a tool call": 1.6 };

function repeated(...command: string[]): Job {
  return { command: ["sh", "-c", `for _ in $(seq ${STARTS}); do "$@" || exit; done`, "sh", ...command] };
}

/** A hook speaks for the nearest process called `claude`, and opens that one's record. */
function hooks(box: Sandbox, program: string, home: string): Job {
  const payloads = ["PreToolUse", "PostToolUse"].map((name) => {
    const call = { tool_name: "Bash", tool_input: { command: "make" }, tool_use_id: "t1" };
    return box.write(name, JSON.stringify({ session_id: "s", cwd: box.dir, hook_event_name: name, ...call }));
  });
  const claude = box.script("claude", `for _ in $(seq ${STARTS / 2}); do for f; do "$BIN" hook <"$f"; done; done`);
  return { command: [claude, ...payloads], env: { BIN: program, AGENT_STREAM_HOME: home } };
}

/** The jobs of one executable, which keeps its records apart under `name`. */
async function jobsOf(box: Sandbox, program: string, name: string): Promise<Record<string, Job>> {
  const env = { AGENT_STREAM_HOME: box.path(name) };
  await box.run(["run", "--id", "ended", "--agent", "text", "--", "true"], { program, env });
  const start = (...args: string[]): Job => ({ ...repeated(program, ...args), env });
  const spare = box.path(`${name}-runs`);
  return {
    "--version": start("--version"),
    "--help": start("--help"),
    "render, no input": start("render", "claude-json"),
    "state": start("state", "ended"),
    "wait": start("wait", "ended"),
    "explain": start("explain", "ended"),
    "list": start("list"),
    "hook, a tool call": hooks(box, program, box.path(`${name}-hooked`)),
    "run, silent worker": {
      ...start("run", "--agent", "text", "--", "true"),
      env: { AGENT_STREAM_HOME: spare },
      leaves: spare,
    },
  };
}

export default async function startup(box: Sandbox): Promise<Figure[]> {
  const jobs = await jobsOf(box, executable(), "now");
  const earlierJobs = EARLIER ? await jobsOf(box, EARLIER, "earlier") : null;
  const inTurn: Record<string, Job> = {
    empty: repeated(Deno.execPath(), "run", "--no-config", box.write("empty.js", "")),
  };
  for (const [name, job] of Object.entries(jobs)) {
    inTurn[name] = job;
    if (earlierJobs) inTurn[`earlier ${name}`] = earlierJobs[name]!;
  }
  const costs = await compare(box, inTurn);
  const hooked = await box.run(["state", "last"], { env: { AGENT_STREAM_HOME: box.path("now-hooked") } });
  assert.equal(JSON.parse(hooked.stdout).counts.tools, STARTS / 2);

  const ms = (cost?: Cost): number => cost!.cpuSeconds * 1000 / STARTS;
  return Object.keys(jobs).flatMap((name) => {
    const row = (baseline: string, cost?: Cost, ratio?: number): Figure => ({
      name: `${name}: CPU`,
      value: ms(costs[name]),
      unit: "ms",
      baseline: { name: baseline, value: ms(cost) },
      target: ratio ? { ratio } : undefined,
    });
    const own = row("empty Deno", costs.empty, TARGETS[name]);
    return EARLIER ? [own, row("earlier release", costs[`earlier ${name}`], 1)] : [own];
  });
}
