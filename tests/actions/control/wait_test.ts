import assert from "node:assert/strict";
import { waitVerdict } from "../../../src/actions/control/wait.ts";

import { isAlarm } from "../../../src/model/health/health.ts";

const OPEN = ["working", "idle", "blocked", "stalled", "offline"];
const verdict = (healths: string, options = {}) =>
  waitVerdict(
    healths.split(" ").map((health) => ({
      health,
      open: OPEN.includes(health),
      needsPerson: isAlarm(health as never),
    })) as never,
    options,
  );

Deno.test("a failure waits for the other runs, but a run that needs a person does not", () => {
  assert.equal(verdict("failed working"), null);
  assert.equal(verdict("failed working", { any: true }), 1);
  assert.equal(verdict("failed working blocked"), 3);
});

Deno.test("only done counts as success, and a machine that is offline is waited for", () => {
  for (const health of ["cancelled", "unconfirmed", "unknown", "crashed"]) assert.equal(verdict(`done ${health}`), 1);
  assert.equal(verdict("done offline"), null);
});

Deno.test("--until waits through other alarms, and gives up once the health cannot come", () => {
  assert.equal(verdict("blocked", { until: ["done"] }), null);
  assert.equal(verdict("blocked working", { until: ["blocked"] }), null);
  assert.equal(verdict("blocked working", { until: ["blocked"], any: true }), 0);
  assert.equal(verdict("done working", { until: ["blocked"] }), 1);
  assert.equal(verdict("done working", { until: ["blocked"], any: true }), null);
});

Deno.test("an open run whose turn has failed needs a person, and one of unknown health does not", () => {
  assert.equal(waitVerdict([{ health: "failed", open: true, needsPerson: true }] as never, {}), 3);
  assert.equal(waitVerdict([{ health: "unknown", open: true, needsPerson: false }] as never, {}), null);
});
