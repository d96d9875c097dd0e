import assert from "node:assert/strict";
import { identifyProcess } from "../../../src/base/processes/lookup.ts";
import { parseRequestLog } from "../../../src/model/state/requests.ts";
import { claimFolder, createInteractive } from "../../../src/recorder/interactive/create.ts";
import { InteractiveRecord } from "../../../src/recorder/interactive/record.ts";
import { readSavedState } from "../../../src/recorder/interactive/saved-state.ts";
import { Steering } from "../../../src/recorder/interactive/steering.ts";
import { postAnswer } from "../../../src/store/record/inbox.ts";
import { sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";

Deno.test("an answer at the keyboard, before our keys are pressed, is not recorded as ours", async () => {
  await using box = sandbox();
  const dir = box.record("r");
  const adapter = {
    abilities: { answer: "keys" },
    async answer() {
      assert.ok(readSavedState(dir).conversation.requests[0].claimed);
      using record = await InteractiveRecord.open(dir);
      record.update((turns) => turns.release(() => true, "withdrawn"), adapter);
    },
  };
  {
    const subject = { agent: "any", cwd: box.cwd, task: null, command: null, watch: { can: ["answer"] } };
    using record = createInteractive(await claimFolder("r", dir), subject, identifyProcess(Deno.pid), null);
    record.update((turns) => turns.ask({ kind: "permission" }, "rm -r build"), adapter);
  }
  postAnswer(dir, "r1", { how: "deny", message: null });
  const steering = new Steering({ dir, refresh: () => Promise.resolve(readSavedState(dir)) });
  steering.check(readSavedState(dir), adapter);
  await eventually(() => !steering.isBusy);
  assert.equal(parseRequestLog(box.read(`${dir}/requests.json`))[0].how, "withdrawn");
});
