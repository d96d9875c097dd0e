/** What must hold after every step of a sequence. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { isOpen, type Model, type Run, trueHealth } from "./sequence-model.ts";
import type { World } from "./sequence-world.ts";

const PATIENCE_MS = 30_000;

export async function checkInvariants(model: Model, world: World): Promise<void> {
  checkStarts(model, world);
  checkNothingLost(model, world);
  const recorded = model.runs.filter((run) => run.recorded);
  if (recorded.length === 0) return;
  await checkList(recorded, world);
  // `explain` takes a process for each run, so it is asked only about those that have changed.
  const changed = recorded.filter((run) => run.explained !== run.phase);
  for (const run of changed) run.explained = run.phase;
  await Promise.all([checkWait(recorded, world), ...changed.map((run) => checkExplain(run, world))]);
}

function checkStarts({ runs }: Model, world: World): void {
  const tasks = (starts: { task: string }[]) => starts.map(({ task }) => task);
  assert.deepEqual(tasks(world.starts()), tasks(runs), "a task started that nobody asked for");
  const alive = world.alive();
  const running = tasks(runs.filter(({ worker }) => alive.has(worker)));
  assert.equal(new Set(running).size, running.length, `a task is running twice at once: ${running}`);
  assert.deepEqual(running, tasks(runs.filter((run) => run.workerAlive)), "the wrong workers are alive");
}

function checkNothingLost({ runs }: Model, world: World): void {
  for (const run of runs.filter(({ workerAlive }) => workerAlive)) {
    assert.ok(existsSync(`${run.cwd}/README.md`), `the folder of ${run.task} has gone while it is at work there`);
    assert.ok(!run.recorded || existsSync(world.box.record(run.id, "state.json")), `${run.task} has lost its record`);
    assert.deepEqual(world.answers(run), run.answers, `${run.task} got the wrong answers`);
  }
}

/** An open run may take a moment to show its latest line. No other wrong health gets a second look. */
async function checkList(runs: Run[], world: World): Promise<void> {
  for (const giveUpAt = performance.now() + PATIENCE_MS;;) {
    const rows: { id: string; health: string }[] = JSON.parse((await world.must("list", "--json")).stdout);
    const listed = (run: Run) => rows.find(({ id }) => id === run.id)?.health ?? "not listed";
    const wrong = runs.filter((run) => listed(run) !== trueHealth(run));
    if (wrong.length === 0) return;
    for (const run of wrong) {
      const mayLag = isOpen(run) && ["working", "blocked"].includes(listed(run)) && performance.now() < giveUpAt;
      if (!mayLag) assertHealth("list", run, listed(run));
    }
  }
}

async function checkWait(runs: Run[], world: World): Promise<void> {
  const { code, stdout, stderr } = await world.box.run([
    "wait",
    "--json",
    "--timeout",
    "0.001s",
    ...runs.map(({ id }) => id),
  ]);
  const healths = runs.map(trueHealth);
  const ended = healths.every((health) => health === "done") ? 0 : 1;
  assert.equal(
    code,
    healths.includes("blocked") ? 3 : healths.includes("working") ? 124 : ended,
    `wait: ${stdout}${stderr}`,
  );
  const rows = JSON.parse(stdout);
  runs.forEach((run, at) => assertHealth("wait", run, rows[at].health));
}

async function checkExplain(run: Run, world: World): Promise<void> {
  assertHealth("explain", run, JSON.parse((await world.must("explain", "--json", run.id)).stdout).health);
}

function assertHealth(command: string, run: Run, health: string | undefined): void {
  assert.equal(health, trueHealth(run), `${command} says that ${run.task} is ${health}, but it is ${trueHealth(run)}`);
}
