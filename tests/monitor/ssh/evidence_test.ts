import assert from "node:assert/strict";
import { sshTest } from "../../support/sshd.ts";
import { far, heartbeat, rows } from "./far.ts";

sshTest("a far run is judged by what can be read of it, even with no state or no record", async () => {
  await using server = await far();
  server.plantOpen("garbled");
  server.write("garbled/heartbeat.json", "{");
  server.plantOpen("bootless", { boot: "", started: "0" });
  server.write("killed-early/heartbeat.json", heartbeat({ started: "0" }));
  server.write("setting-up/heartbeat.json", heartbeat());
  for (const [name, changes] of [["deleted", {}], ["pruned", { started: "0" }]] as const) {
    const holder = heartbeat({ name, dir: `${server.root}/${name}`, ...changes });
    server.write(`../names/${name}.run`, `${name}\n${JSON.stringify(holder)}\n`);
  }
  const lookout = server.watch();
  for (let polls = 0; polls < 2; polls++) {
    assert.deepEqual(await rows(lookout), [
      "bootless unknown",
      "deleted unknown",
      "ended done",
      "garbled unknown",
      "killed-early crashed",
      "open working",
      "setting-up unknown",
    ]);
  }
});
