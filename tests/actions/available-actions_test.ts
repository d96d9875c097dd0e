import assert from "node:assert/strict";
import { availableActions } from "../../src/actions/available-actions.ts";
import { planContinuation } from "../../src/actions/control/resume.ts";
import { runRemotely } from "../../src/actions/control/remote.ts";
import { stopRun } from "../../src/actions/control/stop.ts";
import { explain } from "../../src/actions/explain.ts";
import type { Health } from "../../src/model/health/health.ts";
import { entry, NOW } from "../ui/watch/fleet.ts";

function run(health: Health, state = {}, row = {}) {
  const plain = entry("one", health, { format: "claude-json" });
  return { ...plain, state: { ...plain.state!, session: "s1", ...state }, ...row };
}

const ASKING = { requests: [{ id: "r1", kind: "permission" }] };
const INTERACTIVE = { format: "interactive" };

Deno.test("each action is available, or says with a code why it is not", () => {
  const cases = [
    // answer, stop, send, read
    [run("working"), "nothing-asked yes still-open still-open"],
    [run("blocked", ASKING), "yes yes still-open still-open"],
    [run("blocked", { ...ASKING, ...INTERACTIVE }), "interactive yes not-ready still-open"],
    [run("idle", INTERACTIVE), "interactive yes interactive yes"],
    [run("offline", ASKING, { open: true }), "offline offline offline still-open"],
    [run("crashed"), "over yes yes yes"],
    [run("done"), "over over yes yes"],
    [run("done", { agent: "acp" }), "over over yes yes"],
    [run("failed", { session: null }), "over over no-session yes"],
    [run("failed", { agent: null }), "over over no-conversation yes"],
  ] as const;
  for (const [row, expected] of cases) {
    const { answer, stop, send, read } = availableActions(row);
    assert.equal([answer, stop, send, read].map((each) => each.ok ? "yes" : each.code).join(" "), expected);
  }
});

Deno.test("only an open seat can be attached to", () => {
  const snapshot = { heartbeat: { beat: { stand_in: { seat: true } } } };
  const rows = [run("idle", INTERACTIVE, { snapshot }), run("crashed", INTERACTIVE, { snapshot }), run("idle")];
  assert.deepEqual(rows.map((row) => availableActions(row).attach.ok), [true, false, false]);
});

Deno.test("explain advises send only where send would be accepted", async () => {
  const advisesSend = async (state: object) =>
    (await explain(run("failed", state), NOW)).next.some(({ command }) => command.startsWith("agent-stream send "));
  assert.equal(await advisesSend({}), true);
  for (const state of [{ agent: null }, { agent: "demo" }, { session: null }, INTERACTIVE]) {
    assert.equal(await advisesSend(state), false, JSON.stringify(state));
  }
});

Deno.test("actions return data, and refuse with the code that was foretold", async () => {
  assert.deepEqual(await stopRun(run("done", { status: "ended" })), { kind: "already-ended", health: "done" });
  await assert.rejects(stopRun(run("offline")), { code: "offline", exitCode: 1 });
  const dir = Deno.makeTempDirSync();
  await assert.rejects(planContinuation(run("working", {}, { snapshot: { dir } }), "go"), { code: "still-open" })
    .finally(() => Deno.removeSync(dir));
});

Deno.test("an answer that came second on another machine is told from other refusals", async () => {
  const cases = {
    "request r1 has been answered already.": "already-answered",
    "request r1 was already denied. Request r2 is open now": "already-answered",
    'there is no open request "r9".': "refused-remotely",
  };
  for (const [said, code] of Object.entries(cases)) {
    const remote = { run: () => Promise.resolve({ code: 1, stdout: "", stderr: `agent-stream: ${said}\n` }) };
    await assert.rejects(runRemotely({ name: "lab", remote } as never, []), { code, message: `lab: ${said}` });
  }
});
