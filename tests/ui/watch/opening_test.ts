import assert from "node:assert/strict";
import { entry, machineNamed, watching } from "./fleet.ts";

Deno.test("the cursor opens on the first alarm, on whichever machine", () => {
  const machines = [machineNamed("one"), machineNamed("two")];
  const watcher = watching(120, 24, { machines });
  watcher.poll([
    { ...entry("calm", "working"), machine: machines[0]! },
    { ...entry("asks", "blocked"), machine: machines[1]! },
  ]);
  assert.equal(watcher.selected(), "asks");
});
