/**
 * Random sequences of commands and faults against the executable, compared with a model after every step.
 * FAULT_SEQUENCES says how many and FAULT_SEED which. FAULT_SECONDS cuts the search and the shrinking short, and
 * FAULT_STEPS plays one sequence that a failure printed.
 */
import assert from "node:assert/strict";
import fc from "fast-check";
import { checkInvariants } from "./sequence-invariants.ts";
import { MIXES } from "./sequence-mixes.ts";
import type { Model } from "./sequence-model.ts";
import { isPossible, type Step, takeStep } from "./sequence-steps.ts";
import { World } from "./sequence-world.ts";

const SEQUENCES = Number(Deno.env.get("FAULT_SEQUENCES") ?? 6);
const SEED = Number(Deno.env.get("FAULT_SEED") ?? 1);
const SECONDS = Number(Deno.env.get("FAULT_SECONDS") ?? Infinity);
const REPLAY = Deno.env.get("FAULT_STEPS");

type Command = fc.AsyncCommand<Model, World>;

function toCommand(step: Step, taken: Step[]): Command {
  return {
    check: (model) => isPossible(step, model),
    async run(model, world) {
      taken.push(step);
      await takeStep(step, model, world);
      await checkInvariants(model, world);
    },
    toString: () => JSON.stringify(step),
  };
}

async function play(commands: Iterable<Command>): Promise<void> {
  await using world = new World();
  await fc.asyncModelRun(() => ({ model: { runs: [] }, real: world }), commands);
}

Deno.test("no sequence of commands and faults repeats a task, harms a live run or gives a false health", async () => {
  const taken: Step[] = [];
  if (REPLAY) return await play(JSON.parse(REPLAY).map((step: Step) => toCommand(step, taken)));

  const stopAt = performance.now() + SECONDS * 1000;
  let sequences = 0;
  const commands = fc.oneof(
    ...MIXES.map((steps) =>
      fc.commands([steps.map((step) => toCommand(step, taken))], { maxCommands: 24, size: "max" })
    ),
  );
  const property = fc.asyncProperty(commands, async (sequence) => {
    if (performance.now() > stopAt) return;
    await play(sequence);
    sequences++;
  });
  const { failed, counterexample, errorInstance, numRuns } = await fc.check(property, {
    seed: SEED,
    numRuns: SEQUENCES,
  });
  if (failed) {
    // The last part is fast-check's own note of which commands ran.
    const steps = String(counterexample![0]).replace(/ \/\*.*/, "");
    throw new Error(
      `Sequence ${numRuns} of FAULT_SEED=${SEED} failed: ${(errorInstance as Error).message}\n` +
        `Shrunk to:\n  ${steps.replaceAll("},", "}\n  ")}\n` +
        `Play it again with:\n  FAULT_STEPS='[${steps}]' deno task test tests/faults/sequence_test.ts`,
      { cause: errorInstance },
    );
  }
  assert.ok(taken.length > 0, "no step was taken");
  if (!Deno.env.has("FAULT_SEQUENCES")) return;
  const counts = Object.entries(Object.groupBy(taken, (step) => step.do)).map(([kind, all]) => `${all.length} ${kind}`);
  console.log(`${sequences} sequences, ${taken.length} steps: ${counts.sort().join(", ")}`);
});

/** Sequences that once failed, since a short search seldom comes upon them. */
const KNOWN: Record<string, Step[]> = {
  "a finished seat stays finished after a send and a prune": [
    { do: "fleet-up", tick: false, quick: true },
    { do: "send", pick: 0, quick: true },
    { do: "prune", keep: 0 },
    { do: "fleet-up", tick: true, quick: false },
  ],
  "a seat that finishes after its record was deleted stays finished": [
    { do: "fleet-up", tick: true, quick: false },
    { do: "delete-record", pick: 0 },
    { do: "finish", pick: 0 },
    { do: "fleet-up", tick: true, quick: false },
  ],
  "a seat whose worker outlived its recorder and its record stays filled only once": [
    { do: "fleet-up", tick: true, quick: false },
    { do: "kill-recorder", pick: 0 },
    { do: "delete-record", pick: 0 },
    { do: "fleet-up", tick: true, quick: false },
  ],
  "a worktree stays while a later run is at work in it": [
    { do: "run", name: "a", worktree: true, ask: false, quick: true },
    { do: "run-inside", pick: 0, name: "b" },
    { do: "prune", keep: 0 },
  ],
  "send to an earlier run is refused while a crashed one's agent is at work in the conversation": [
    { do: "run", name: "a", worktree: false, ask: false, quick: true },
    { do: "send", pick: 0, quick: false },
    { do: "kill-recorder", pick: 0 },
    { do: "send", pick: 1, quick: false },
  ],
};

for (const [name, steps] of Object.entries(KNOWN)) {
  Deno.test({ name, ignore: REPLAY !== undefined, fn: () => play(steps.map((step) => toCommand(step, []))) });
}
