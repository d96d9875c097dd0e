/** How likely each step is. Most faults need several steps on one subject, so most sequences keep to one. */
import fc from "fast-check";
import type { Step } from "./sequence-steps.ts";

const pick = fc.nat(2);
const name = fc.constantFrom("a", "b", "c");
const mostly = fc.constantFrom(true, true, false);
const seldom = fc.constantFrom(false, false, true);
const kind = <T extends Step["do"]>(...kinds: T[]) => fc.constantFrom(...kinds);

const STEPS = {
  worktreeRun: fc.record({ do: kind("run"), name, worktree: fc.constant(true), ask: seldom, quick: mostly }),
  plainRun: fc.record({ do: kind("run"), name, worktree: fc.constant(false), ask: mostly, quick: seldom }),
  runInside: fc.record({ do: kind("run-inside"), pick, name }),
  send: fc.record({ do: kind("send"), pick, quick: mostly }),
  answer: fc.record({ do: kind("answer"), pick, with: fc.constantFrom("allow", "deny") }),
  ending: fc.record({ do: kind("finish", "fail", "stop"), pick }),
  fault: fc.record({ do: kind("kill-recorder", "kill-worker", "delete-record"), pick }),
  prune: fc.record({ do: kind("prune"), keep: fc.constantFrom(0, 0, 0, 1, 2) }),
  fleetUp: fc.record({ do: kind("fleet-up"), tick: fc.boolean(), quick: fc.boolean() }),
} satisfies Record<string, fc.Arbitrary<Step>>;

function mix(weights: { [name in keyof typeof STEPS]?: number }): fc.Arbitrary<Step> {
  const names = Object.keys(weights) as (keyof typeof STEPS)[];
  return fc.oneof(...names.map((name) => ({ arbitrary: STEPS[name] as fc.Arbitrary<Step>, weight: weights[name]! })));
}

export const MIXES: fc.Arbitrary<Step>[] = [
  mix({ fleetUp: 4, send: 2, prune: 2, ending: 2, fault: 2 }),
  mix({ worktreeRun: 2, runInside: 3, prune: 3, send: 1, ending: 1, fault: 1 }),
  mix({ plainRun: 2, answer: 3, send: 2, ending: 3, fault: 3, prune: 1 }),
  mix({ worktreeRun: 1, plainRun: 1, runInside: 1, send: 1, answer: 1, ending: 2, fault: 2, prune: 2, fleetUp: 2 }),
];
