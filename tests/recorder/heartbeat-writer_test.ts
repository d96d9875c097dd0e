import assert from "node:assert/strict";
import { HeartbeatWriter } from "../../src/recorder/heartbeat-writer.ts";
import { readHeartbeat } from "../../src/store/record/status-files.ts";
import { sandbox } from "../support/cli.ts";

Deno.test("the heartbeat stays unless the last state was saved, so that the run reads as crashed", async () => {
  await using box = sandbox();
  for (const stateWasSaved of [false, true]) {
    const heartbeat = new HeartbeatWriter(box.dir);
    heartbeat.beat(null);
    heartbeat.stop(stateWasSaved);
    assert.equal(readHeartbeat(box.dir) === null, stateWasSaved);
  }
});
