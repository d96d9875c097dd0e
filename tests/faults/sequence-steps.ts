/** The steps of a sequence: what each does to the real program, and to the model. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { eventually } from "../support/eventually.ts";
import { signal } from "../support/processes.ts";
import { isOpen, type Model, type Run, seatIsDue, whySeatStays } from "./sequence-model.ts";
import { SEAT, type World } from "./sequence-world.ts";

/** Plain data, so that a failure can be printed and played again. `pick` counts back among the runs that it fits. */
export type Step =
  | { do: "run"; name: string; worktree: boolean; ask: boolean; quick: boolean }
  | { do: "run-inside"; pick: number; name: string }
  | { do: "send"; pick: number; quick: boolean }
  | { do: "answer"; pick: number; with: "allow" | "deny" }
  | { do: "finish" | "fail" | "stop" | "kill-recorder" | "kill-worker" | "delete-record"; pick: number }
  | { do: "prune"; keep: number }
  | { do: "fleet-up"; tick: boolean; quick: boolean };

const FITS: Record<Extract<Step, { pick: number }>["do"], (run: Run) => boolean> = {
  "run-inside": ({ cwd }) => cwd.includes("/worktrees/") && existsSync(cwd),
  "send": (run) => run.recorded,
  "answer": (run) => run.recorded && (run.asks || !isOpen(run)),
  "finish": (run) => run.workerAlive && run.phase !== "blocked",
  "fail": (run) => run.workerAlive && run.phase !== "blocked",
  "stop": (run) => run.recorded && run.workerAlive,
  "kill-recorder": isOpen,
  "kill-worker": (run) => run.workerAlive,
  "delete-record": (run) => run.recorded,
};

export function isPossible(step: Step, { runs }: Model): boolean {
  return "pick" in step ? runs.some(FITS[step.do]) : step.do !== "prune" || runs.length > 0;
}

export async function takeStep(step: Step, model: Model, world: World): Promise<void> {
  if (step.do === "fleet-up") return await fleetUp(step, model, world);
  if (step.do === "prune") return await prune(step.keep, model, world);
  if (step.do === "run") {
    const flags = [...step.worktree ? ["--worktree"] : [], ...step.ask ? ["--permission", "ask"] : []];
    return await finishIf(step.quick, await start(step.name, flags, model, world), world);
  }
  const fitting = model.runs.filter(FITS[step.do]).reverse();
  const run = fitting[step.pick % fitting.length]!;
  switch (step.do) {
    case "run-inside":
      return void await start(step.name, ["--cwd", run.cwd], model, world);
    case "send":
      return await finishIf(step.quick, await send(run, model, world), world);
    case "answer":
      return await answer(run, step.with, world);
    case "finish":
    case "fail":
      world.order(run, step.do);
      return await ended(run, step.do === "finish" ? "done" : "failed", world);
    case "stop":
      await world.must("stop", run.id);
      assert.ok(!world.alive().has(run.worker), `stop returned while ${run.task} was still running`);
      return await ended(run, "cancelled", world);
    case "kill-worker":
      signal(run.worker, "SIGKILL");
      return await ended(run, "killed", world);
    case "kill-recorder":
      signal(run.recorder, "SIGKILL");
      run.phase = "crashed";
      return await world.gone(run.recorder);
    case "delete-record":
      run.recorded = false;
      // A heartbeat can be written while the folder is being emptied.
      return await eventually(() => Deno.remove(world.box.record(run.id), { recursive: true }));
  }
}

async function start(name: string, flags: string[], model: Model, world: World): Promise<Run | null> {
  const task = `task-${model.runs.length}`;
  const holders = model.runs.filter((run) => run.name === name && isOpen(run));
  const { code, stdout, stderr } = await world.box.run([
    "run",
    "--detach",
    "--agent",
    "claude",
    "--name",
    name,
    ...flags,
    task,
  ]);
  if (holders.length === 0) assert.equal(code, 0, `run was refused: ${stderr}`);
  if (holders.some(({ recorded }) => recorded)) assert.notEqual(code, 0, `two open runs are named ${name}`);
  return code === 0 ? await addRun(stdout.trim(), { name, asks: flags.includes("ask") }, model, world) : null;
}

async function send(run: Run, model: Model, world: World): Promise<Run | null> {
  const { name, asks, conversation } = run;
  const busy = model.runs.filter((other) => other.name === name && other.workerAlive);
  const { code, stdout, stderr } = await world.box.run(["send", "--detach", run.id, `task-${model.runs.length}`]);
  const next = code === 0 ? await addRun(stdout.trim(), { name, asks, conversation }, model, world) : null;
  if (busy.length === 0 && existsSync(run.cwd)) assert.ok(next, `send was refused: ${stderr}`);
  if (busy.some((other) => other.conversation === conversation && other.recorded)) {
    assert.ok(!next, `two agents are at work in the conversation of ${run.task}`);
  }
  return next;
}

async function answer(run: Run, reply: string, world: World): Promise<void> {
  const { code, stderr } = await world.box.run(["answer", run.id, reply]);
  assert.equal(code, run.phase === "blocked" ? 0 : 1, `answer to a run that is ${run.phase}: ${stderr}`);
  if (run.phase !== "blocked") return;
  run.phase = "working";
  run.answers.push(reply);
  await eventually(() => assert.deepEqual(world.answers(run), run.answers));
}

async function prune(keep: number, model: Model, world: World): Promise<void> {
  await world.must("prune", "--keep", String(keep));
  // The record of a run that is still at work has to be there, which the invariants check.
  for (const run of model.runs) if (!run.workerAlive) run.recorded &&= existsSync(world.box.record(run.id));
}

async function fleetUp({ tick, quick }: { tick: boolean; quick: boolean }, model: Model, world: World): Promise<void> {
  const [whyNot, isDue] = [whySeatStays(model, tick), seatIsDue(model, tick)];
  const { stdout, stderr } = await world.box.run(["fleet", "up", ...tick ? ["--tick"] : []]);
  const id = world.recordIds().find((id) => !model.runs.some((run) => run.id === id));
  // What a crash of the seat left running may be stopped.
  const alive = world.alive();
  for (const run of model.runs) {
    if (run.name === SEAT && run.phase === "crashed") run.workerAlive &&= alive.has(run.worker);
  }
  if (id === undefined) return assert.ok(!isDue, `fleet up did not start the seat: ${stdout}${stderr}`);
  const run = await addRun(id, { name: SEAT, asks: false }, model, world);
  assert.ok(whyNot === null, `the seat's task started again, though ${whyNot}`);
  assert.ok(
    !model.runs.some((other) => other !== run && other.task === run.task && other.workerAlive),
    "the seat's task is running twice at once",
  );
  await finishIf(quick, run, world);
}

async function addRun(
  id: string,
  known: { name: string; asks: boolean; conversation?: string },
  model: Model,
  world: World,
): Promise<Run> {
  const phase = known.asks ? "blocked" : "working";
  const run: Run = {
    ...await world.started(id),
    conversation: id,
    ...known,
    phase,
    workerAlive: true,
    recorded: true,
    answers: [],
  };
  model.runs.push(run);
  return run;
}

/** A run that finishes in the step that starts it lets a short sequence reach a long history. */
async function finishIf(quick: boolean, run: Run | null, world: World): Promise<void> {
  if (!quick || run?.phase !== "working") return;
  world.order(run, "finish");
  await ended(run, "done", world);
}

/** Waits until the run's processes have gone. One that had crashed stays crashed. */
async function ended(run: Run, phase: Run["phase"], world: World): Promise<void> {
  await world.gone(run.worker, run.recorder);
  run.workerAlive = false;
  if (isOpen(run)) run.phase = phase;
}
