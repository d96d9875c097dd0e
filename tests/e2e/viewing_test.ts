import assert from "node:assert/strict";
import { executable, projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { terminal } from "../support/tmux.ts";
import { displayed, GATE, recorded, shell, stateOf } from "./workers.ts";

const FOREIGN = `${projectRoot}/fixtures/records/foreign`;

Deno.test("follow keeps up with an open run, words appearing before their line ends", async () => {
  await using box = sandbox();
  const run = box.spawn(shell("text", `printf early; ${GATE}; echo ' and late'`, "--task", "the errand"));
  await displayed(box, "early");
  const follow = box.spawn(["follow", "r"]);
  await eventually(() => follow.stdout.includes("early") && run.stdout.includes("early"));
  box.write("go", "");
  const { code, stdout } = await follow.wait();
  assert.equal(code, 0);
  assert.match(stdout, /the errand.*early and late.*exit 0/s);
  assert.equal((await run.wait()).code, 0);
});

Deno.test("another program's ended record opens in follow, state and present", async () => {
  await using box = sandbox();
  const { stdout } = await box.run(["follow", FOREIGN]);
  assert.match(stdout, /halving it.*done · exit 0 · 10s/s);
  assert.doesNotMatch(stdout, /\[end\]/);
  assert.equal(JSON.parse((await box.run(["state", FOREIGN, "--rebuild"])).stdout).outcome.kind, "success");
  assert.match((await box.run(["present"], { stdin: box.read(FOREIGN, "display.txt") })).stdout, /halving it/);
});

for (
  const [viewer, signal, code] of [["run", null, 143], ["follow", "SIGTERM", 143], ["follow", "SIGQUIT", 131], [
    "follow",
    null,
    130,
  ]] as const
) {
  Deno.test(`${viewer} pins its footer and gives the rows back after ${signal ?? "Ctrl-C"}`, async () => {
    await using box = sandbox();
    const worker = shell("text", `seq 50; echo '[step] polishing'; ${GATE}`);
    if (viewer === "follow") {
      box.spawn(worker);
      await displayed(box, "polishing");
    }
    const command = [executable(), ...viewer === "run" ? worker : ["follow", "r"]];
    await using term = await terminal(box, command, { rows: 20, env: { AGENT_RUN_STATUS: "pinned" } });
    await eventually(async () => assert.match((await term.capture()).split("\n")[19]!, /polishing/));
    assert.equal(await term.property("scroll_region_lower"), "17");
    if (signal) Deno.kill(term.pid, signal);
    else await term.keys("C-c");
    assert.equal(await term.exitCode(), code);
    assert.equal(await term.property("scroll_region_lower"), "19");
    assert.equal(stateOf(box).status, viewer === "run" ? "ended" : "running");
  });
}

Deno.test("the demo says that it is one, and goes through the real pipeline", async () => {
  await using box = sandbox();
  const { code, stdout } = await box.run(["run", "--id", "r", "--agent", "demo", "--check"]);
  assert.equal(code, 0);
  assert.match(stdout, /demo/i);
  assert.ok(stateOf(box).counts.tools > 0);
  assert.match(recorded(box, "events.jsonl"), /"type":"result"/);
});

Deno.test("follow says why it has nothing to show of an unreadable record", async () => {
  await using box = sandbox();
  box.write(box.record("r", "state.json"), '{"sch');
  const follow = box.spawn(["follow", "r"]);
  await eventually(() => /unknown: .*not valid JSON/.test(follow.stdout));
});

Deno.test("the ending fits a window that was made narrower during the run", async () => {
  await using box = sandbox();
  const command = [executable(), ...shell("text", `echo begun; ${GATE}`)];
  await using term = await terminal(box, command, { columns: 100, env: { AGENT_STREAM_THEME: "plain" } });
  await term.waitFor("begun");
  await term.resize(60, 24);
  const tty = await term.property("pane_tty");
  const size = () => new Deno.Command("sh", { args: ["-c", 'stty size < "$0"', tty] }).outputSync().stdout;
  await eventually(() => new TextDecoder().decode(size()) === "24 60\n");
  box.write("go", "");
  await term.waitFor(/begun\n+─{60}\n· exited/, { history: true });
});
