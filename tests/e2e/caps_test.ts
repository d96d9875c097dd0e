import assert from "node:assert/strict";
import { listed } from "../monitor/records.ts";
import { sandbox } from "../support/cli.ts";
import { assertOneLineError, GATE, recorded, shell, stateOf } from "./workers.ts";

const say = (event: object) => `echo '${JSON.stringify(event)}'`;
const step = (cost: number) =>
  say({ type: "step_finish", sessionID: "s", part: { reason: "tool-calls", cost, tokens: { input: 90, output: 10 } } });
const CODEX = [
  say({ type: "thread.started", thread_id: "t" }),
  say({ type: "item.completed", item: { id: "1", type: "agent_message", text: "Done." } }),
  say({ type: "turn.completed", usage: { input_tokens: 900, output_tokens: 100 } }),
].join("\n");
/** Each launch adds a dollar to its session. */
const CLAUDE = `echo "$*" >> launches
${say({ type: "system", subtype: "init", session_id: "s", tools: [] })}
echo '{"type":"result","subtype":"success","result":"Done.","total_cost_usd":'$(grep -c stream-json launches)'}'`;

for (
  const [flag, limit, reason] of [
    ["--max-cost", "0.5", "It reached its --max-cost of $0.50, having used $0.60"],
    ["--max-tokens", "150", "It reached its --max-tokens of 150, having used 200"],
  ]
) {
  Deno.test(`${flag} stops an agent that reports each step`, async () => {
    await using box = sandbox();
    const { code, stderr } = await box.run(shell("opencode", `${step(0.3)}; ${step(0.3)}; ${GATE}`, flag, limit));
    assert.equal(code, 1);
    for (const text of [stderr, recorded(box, "display.txt")]) assert.match(text, /is enforced as it goes/);
    assert.equal(stateOf(box).outcome.stopped_by, "limit");
    const [row] = await listed(box);
    assert.equal(row.health, "failed");
    assert.ok(row.reason.includes(reason), row.reason);
  });
}

Deno.test("an overshoot that shows only at the end fails the run, and using all of a cap does not", async () => {
  for (const [limit, status, kind] of [["999", 1, "failed"], ["1000", 0, "success"]] as const) {
    await using box = sandbox();
    const { code, stderr } = await box.run(shell("codex", CODEX, "--max-tokens", limit));
    assert.match(stderr, /checked only at the end/);
    assert.deepEqual([code, stateOf(box).outcome.kind], [status, kind]);
  }
});

Deno.test("an agent that stays after a verdict over its cap is still stopped", async () => {
  await using box = sandbox();
  await box.run(shell("codex", `${CODEX}; ${GATE}`, "--max-tokens", "5", "--linger", "100ms"));
  assert.match(stateOf(box).outcome.rejected, /--max-tokens of 5, having used 1000/);
});

Deno.test("a cost that is not reported is said to be unknown, at the start and afterwards", async () => {
  for (
    const [agent, script, notice] of [
      ["codex", CODEX, /cost cannot be known/],
      ["text", "echo hi", /cannot be known to hold/],
      ["opencode", step(0), /as it goes/],
    ] as const
  ) {
    await using box = sandbox();
    assert.match((await box.run(shell(agent, script, "--max-cost", "1", "--detach"))).stderr, notice);
    await box.run(["wait", "r"]);
    assert.equal(recorded(box, "display.txt").split("--max-cost could not be checked").length, 2);
    assert.equal(stateOf(box).usage?.cost_usd, undefined);
  }
});

Deno.test("a cap counts every try, the agent is given what is left, and send does not inherit it", async () => {
  await using box = sandbox();
  box.script("claude", CLAUDE);
  const tries = ["--verify", "false", "--retries", "9"];
  await box.run(["run", "--id", "r", "--agent", "claude", "--max-cost", "2.5", ...tries, "go"]);
  assert.match(stateOf(box).outcome.rejected, /--max-cost of \$2\.50, having used \$3\.00/);
  assert.equal((await box.run(["send", "--verify", "true", "r", "more"])).code, 0);
  assert.equal((await box.run(["send", "--verify", "true", "--max-cost", "2", "r", "more"])).code, 0);
  assert.deepEqual(box.read("launches").match(/(?<=--max-budget-usd )\S+/g), ["2.5", "1.5", "0.5", "2"]);
});

Deno.test("queue add says what its budget and its caps are worth", async () => {
  await using box = sandbox();
  await box.run(["queue", "pause"]);
  const add = async (agent: string) =>
    (await box.run([
      "queue",
      "add",
      "--agent",
      agent,
      "--budget",
      "5",
      "--max-tokens",
      "9",
      "--task",
      "go",
      "--",
      "true",
    ])).stderr;
  assert.match(await add("codex"), /only at the end[^]*cannot be known, so the rest will wait for a person.*--timeout/);
  assert.match(await add("claude"), /as it goes[^]*--budget \$5\.00 is checked only between tasks/);
  await box.run(["queue", "clear"]);
});

Deno.test("a cap that cannot work is refused", async () => {
  await using box = sandbox();
  for (
    const [flags, message] of [
      [["--max-cost", "lots"], /--max-cost takes a number of dollars/],
      [["--max-tokens", "0"], /1 or more/],
      [["--max-cost", "1", "--interactive"], /--max-cost cannot work with --interactive/],
      [["--max-tokens", "1", "--interactive"], /--max-tokens cannot work with --interactive/],
      [["--max-cost", "1", "--agent-arg=--max-budget-usd=2"], /Leave one of them out/],
    ] as const
  ) {
    box.script("claude", "exit 9");
    assertOneLineError(await box.run(["run", "--agent", "claude", ...flags, "go"]), 2, message);
  }
});
