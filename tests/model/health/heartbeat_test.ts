import assert from "node:assert/strict";
import { recorderStatus } from "../../../src/model/health/heartbeat.ts";

Deno.test("a recorder in a container is out of sight, not gone", () => {
  const here = { host: "a", boot: "1", namespace: "pid:[1]" };
  const beat = { ...here, pid: 7, started: "5" };
  assert.equal(recorderStatus(beat, here, () => null), "gone");
  assert.equal(recorderStatus({ ...beat, namespace: "pid:[2]" }, here, () => null), "elsewhere");
});
