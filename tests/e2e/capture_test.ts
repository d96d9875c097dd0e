import assert from "node:assert/strict";
import { executable, type Sandbox, sandbox } from "../support/cli.ts";
import { terminal } from "../support/tmux.ts";
import { eventually } from "../support/eventually.ts";
import { displayed, GATE, recorded, shell, stateOf } from "./workers.ts";

/** Far more than a pipe holds. */
const OUTPUT = Array.from({ length: 10_000 }, (_, at) => `line ${at} of a talkative worker é\n`).join("");
const TALKER = shell("text", `echo ready; ${GATE}; cat go.txt; exit 3`);

async function release(box: Sandbox) {
  box.write("go.txt", OUTPUT);
  box.write("go", "");
  await eventually(() => recorded(box, "capture"));
}

function assertWhole(box: Sandbox, terminalMarker: string) {
  assert.ok(recorded(box, "log.txt") === `ready\n${OUTPUT}`);
  assert.deepEqual(["exit", "capture", "terminal"].map((name) => recorded(box, name)), ["3\n", "0\n", terminalMarker]);
  assert.equal(stateOf(box).outcome.kind, "failed");
}

Deno.test("a closed pipe loses nothing", async () => {
  await using box = sandbox();
  const run = box.spawn(TALKER, { readStdout: false });
  await displayed(box, "ready");
  await run.child.stdout.cancel();
  await release(box);
  assert.equal((await run.wait()).code, 3);
  assertWhole(box, "1\n");
});

Deno.test("a reader that never reads loses nothing, and does not keep the recorder alive", async () => {
  await using box = sandbox();
  const run = box.spawn(TALKER, { readStdout: false });
  await release(box);
  const { code, stderr } = await run.wait(30_000);
  assert.equal(code, 3);
  assert.match(stderr, /agent-stream follow/);
  assertWhole(box, "1\n");
});

Deno.test("a run carries on after a hang-up", async () => {
  await using box = sandbox();
  const run = box.spawn(TALKER);
  await displayed(box, "ready");
  run.kill("SIGHUP");
  await release(box);
  assert.equal((await run.wait()).code, 3);
  assertWhole(box, "0\n");
});

Deno.test("a run carries on when its terminal is destroyed", async () => {
  await using box = sandbox();
  await using term = await terminal(box, [executable(), ...TALKER], { env: { AGENT_RUN_STATUS: "pinned" } });
  await displayed(box, "ready");
  await term.hangUp();
  await eventually(() => term.property("pid").then(() => false, () => true));
  await release(box);
  assertWhole(box, "1\n");
});
