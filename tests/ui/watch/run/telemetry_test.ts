import assert from "node:assert/strict";
import { baseLook } from "../../../../src/ui/theme/look.ts";
import { formatMetric, sparkline } from "../../../../src/ui/watch/run/metric-rows.ts";
import { screenOf } from "../../../support/terminal.ts";
import { NOW, openRun } from "./open-run.ts";

function metric(values: number[], unit: string | null = null) {
  return { value: values.at(-1), unit, n: values.length, history: values.map((value, at) => [at, value]) };
}

const JOB = {
  elapsed_s: 150,
  stages: [
    { i: 1, n: 5, name: "fetch", started_s: 0, ended_s: 12 },
    { i: 2, n: 5, name: "build", started_s: 12, ended_s: 132 },
    { i: 3, n: 5, name: "sweep", started_s: 132, ended_s: null },
  ],
  stage: { i: 3, n: 5, name: "sweep" },
  progress: { done: 2, total: 5, source: "stages" },
  metrics: { rate: metric([5, 5, 5], "steps/s"), loss: metric([7, 6, 5, 4, 3, 2, 1, 0.123456]) },
};

Deno.test("values have four significant digits at any size", () => {
  assert.deepEqual(
    [0, -0, 100, 0.123456, -1234.56, 123456, 0.00012346, 1e-7, 9999999, 1.23456e21, 1e100, -Number.MAX_VALUE]
      .map(formatMetric).join(" "),
    "0 0 100 0.1235 -1235 123500 0.0001235 1e-7 1e7 1.235e21 1e100 -1.798e308",
  );
});

Deno.test("a sparkline spans its own range, however huge, tiny or flat", () => {
  assert.equal(sparkline([-3, -2, -1, 0, 1, 2, 3, 4], true), "▁▂▃▄▅▆▇█");
  assert.equal(sparkline([0, 1, 2, 3, 4, 5, 6, 7], false), "_.-=+*#@");
  assert.equal(sparkline([-Number.MAX_VALUE, Number.MAX_VALUE], true), "▁█");
  assert.equal(sparkline([Number.MIN_VALUE, 0], true), "█▁");
  assert.equal(sparkline([0, 0], true) + sparkline([-9], true), "▅▅▅");
});

Deno.test("the forecast and the timeline go by the clock of the run's machine, and silence is a warning", async () => {
  using run = openRun("", JOB, { clockOffset: 12_000, changed: NOW - 119_000 });
  await run.shows(/▸ stage 3\/5 sweep · ETA 4m30s \(forecast\) · ♥\ufe0e last line 1m59s ago\n/);
  assert.match(run.text(), /\nloss +█▇▆▅▄▃▂▁ +0\.1235 +0\.1235 to 7\nrate +▅▅▅ +5 steps\/s\n/);
  assert.match(run.text(), /\n✓ 1 fetch 12s · ✓ 2 build 2m00s · ▸ 3 sweep 48s\n/);
  assert.ok(!run.rows().join().includes("\x1b[33m♥"));
  run.clock.now += 20_000;
  assert.match(run.text(), /ETA 5m00s[^]*sweep 1m08s/);
  assert.ok(run.rows().join().includes("\x1b[33m♥\ufe0e last line 2m19s ago"));
});

Deno.test("a run that has stopped or is out of sight has no forecast, and its stage is not called done", async () => {
  const ended = (kind: string) => ({ status: "ended", outcome: { kind } });
  for (
    const [state, health, mark] of [
      [ended("failed"), "failed", "✗"],
      [ended("cancelled"), "cancelled", "!"],
      [ended("exited"), "done", "✓"],
      [{}, "crashed", "✗"],
      [{}, "offline", "?"],
    ] as const
  ) {
    using run = openRun("", { ...JOB, ...state }, { health, open: health === "offline" });
    await run.shows(/telemetry/);
    assert.ok(run.text().includes(`\n${mark} stage 3/5 sweep`) && run.text().includes(`${mark} 3 sweep`), run.text());
    assert.doesNotMatch(run.text(), /ETA/);
    assert.equal(run.text().includes("♥"), health === "offline");
  }
});

Deno.test("a local run's own project orders its metrics; a remote run or a broken config goes by name", async () => {
  const dir = Deno.makeTempDirSync();
  for (const folder of [".git", ".agent-stream"]) Deno.mkdirSync(`${dir}/${folder}`);
  const metrics = Object.fromEntries([..."fedcba"].map((name) => [name, metric([1])]));
  const order = async (config: string, remote: object | null = null) => {
    Deno.writeTextFileSync(`${dir}/.agent-stream/config.json`, config);
    using run = openRun("", { metrics, project: { dir } });
    Object.assign(run.machine, { remote });
    await run.shows(/telemetry · 2 more/);
    return run.text().match(/^\w(?= +▅)/gm)!.join("");
  };
  try {
    assert.equal(await order('{"metrics": ["f", "absent", "c"]}'), "fcab");
    assert.equal(await order('{"metrics": ["f"]}', {}), "abcd");
    assert.equal(await order("{"), "abcd");
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
});

Deno.test("a run with neither a stage nor a metric has no panel", async () => {
  using run = openRun("", { todos: [{ n: 1, text: "only a plan", status: "pending" }] });
  await run.shows(/1 only a plan/);
  assert.doesNotMatch(run.text(), /telemetry/);
});

for (const unicode of [true, false]) {
  Deno.test(`awkward telemetry fits every screen ${unicode ? "in Unicode" : "in ASCII"}`, async () => {
    const name = `${unicode ? "解析 🚀" : "parse"} \x1b[2J\r`.repeat(9);
    const stages = Array.from(
      { length: 200 },
      (_, at) => ({ i: at + 1, n: 200, name, started_s: at, ended_s: at + 1 }),
    );
    const metrics = {
      ["a".repeat(40)]: metric([1e308, -1.2345e-300], "sixteen-letters!"),
      [name]: metric(Array.from({ length: 60 }, (_, at) => Math.sin(at)), "\x1b[2J"),
      empty: { value: 7, history: [] },
    };
    const look = baseLook({ depth: "16", unicode, isTerminal: true });
    using run = openRun("the end", { ...JOB, stages, stage: stages[149], metrics }, {}, look);
    await run.shows(/telemetry[^]*the end/);
    for (const width of [20, 27, 40, 61, 80, 200]) {
      for (let height = 1; height <= 30; height++) {
        Object.assign(run.size, { width, height });
        if (height >= 12) assert.match(run.text(), /telemetry.*\n. stage 150\/200[^]*the end/);
        else run.rows();
      }
      assert.match(run.text(), /\naaa.* -1\.23\de-300\b[^]*[▸>] 150 /);
      if (!unicode) assert.match(run.text(), /^[\n -~]*\* last line|\* 0s/);
      if (!unicode) assert.doesNotMatch(run.text(), /[^\n -~]/);
      using screen = await screenOf(run.rows().join("\n"), width, 30);
      assert.equal(screen.wrappedRows(), 0);
    }
  });
}
