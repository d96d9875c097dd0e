import assert from "node:assert/strict";
import { LocalMachine } from "../../src/monitor/local-machine.ts";
import { MachineMonitor } from "../../src/monitor/machine-monitor.ts";
import { sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { endedState, listed, plant } from "./records.ts";

Deno.test("of two runs of one name within a second, the one written last decides the alarm", async () => {
  await using box = sandbox();
  const passed = endedState("z-first", "success", 0, { name: "job" });
  const failed = { ...passed, id: "a-second", outcome: endedState("", "failed").outcome };
  plant(box, "z-first", passed, 500);
  plant(box, "a-second", failed);
  assert.deepEqual((await listed(box, "--needs-person")).map(({ id }) => id), ["a-second"]);
});

Deno.test("no look waits for a beat from the server of a paused queue, which has left", async () => {
  await using box = sandbox();
  await box.run(["queue", "pause"]);
  await box.run(["queue", "add", "--agent", "demo", "--task", "later"]);
  const monitor = new MachineMonitor(new LocalMachine([box.record("")]));
  const machine = monitor.machine;
  const poll = machine.poll.bind(machine);
  machine.poll = async () => ({ ...await poll(), now: Date.now() + 600_000 });
  await eventually(async () => {
    const [queued] = (await machine.poll()).live;
    return queued?.heartbeat?.recorder === "gone";
  });
  await monitor.poll();
  assert.deepEqual([monitor.live.map(({ health }) => health), monitor.inDoubt], [["queued"], false]);
});
