/** What one short command costs, beside an empty Deno program. */
import assert from "node:assert/strict";
import { executable, type Sandbox } from "../../support/cli.ts";
import { compare, type Figure, type Job } from "../measure.ts";

/** `time` counts in hundredths of a second, too coarse for a single start. */
const STARTS = 20;
const WITH_TARGET = ["render, no input", "state", "hook, a tool call"];

function repeated(...command: string[]): Job {
  return { command: ["sh", "-c", `for _ in $(seq ${STARTS}); do "$@" || exit; done`, "sh", ...command] };
}

/** A hook speaks for the nearest process called `claude`, and opens that one's record. */
function hooks(box: Sandbox): Job {
  const payloads = ["PreToolUse", "PostToolUse"].map((name) => {
    const call = { tool_name: "Bash", tool_input: { command: "make" }, tool_use_id: "t1" };
    return box.write(name, JSON.stringify({ session_id: "s", cwd: box.dir, hook_event_name: name, ...call }));
  });
  const claude = box.script("claude", `for _ in $(seq ${STARTS / 2}); do for f; do "$BIN" hook <"$f"; done; done`);
  return { command: [claude, ...payloads], env: { BIN: executable(), AGENT_STREAM_HOME: box.path("hooked") } };
}

export default async function startup(box: Sandbox): Promise<Figure[]> {
  await box.run(["run", "--id", "ended", "--agent", "text", "--", "true"]);
  const { empty, ...costs } = await compare(box, {
    "empty": repeated(Deno.execPath(), "run", "--no-config", box.write("empty.js", "")),
    "--version": repeated(executable(), "--version"),
    "render, no input": repeated(executable(), "render", "claude-json"),
    "state": repeated(executable(), "state", "ended"),
    "hook, a tool call": hooks(box),
    "run, silent worker": repeated(executable(), "run", "--agent", "text", "--", "true"),
  });
  const hooked = await box.run(["state", "last"], { env: { AGENT_STREAM_HOME: box.path("hooked") } });
  assert.equal(JSON.parse(hooked.stdout).counts.tools, STARTS / 2);
  return Object.entries(costs).map(([name, cost]) => ({
    name: `${name}: CPU`,
    value: cost.cpuSeconds * 1000 / STARTS,
    unit: "ms",
    baseline: { name: "empty Deno", value: empty.cpuSeconds * 1000 / STARTS },
    target: WITH_TARGET.includes(name) ? { ratio: 3 } : undefined,
  }));
}
