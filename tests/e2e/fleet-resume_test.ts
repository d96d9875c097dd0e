import assert from "node:assert/strict";
import { assertRebuilds, listed, privateTmux } from "../recorder/interactive/seats.ts";
import { executable, Sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive, killTree, signal } from "../support/processes.ts";

/** A stand-in for Claude Code in both modes. The files `refuse`, `forget`, `silent` and `finish` change what it does. */
const STAND_IN = `
echo "$*" >> calls; echo $$ >> pids
session=s$$; for word; do [ "$before" = --resume ] && session=$word; before=$word; done
[ -e refuse ] && { echo "No conversation found" >&2; exit 1; }
[ -e forget ] && session=other
[ -e silent ] && exec sleep 600
if [ "$1" = -p ]; then
  echo '{"type":"system","subtype":"init","tools":[],"session_id":"'$session'"}'
  [ -e finish ] && { echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."}'; exit; }
else
  echo '{"hook_event_name":"SessionStart","source":"startup","session_id":"'$session'"'"$(cat extra)"'}' | "$BIN" hook --agent claude --seat
  [ "$1" = "Do the job" ] && for event in UserPromptSubmit Stop; do
    echo '{"hook_event_name":"'$event'","session_id":"'$session'"}' | "$BIN" hook --agent claude --seat
  done
fi
sleep 600`;

function seatBox(seat: object) {
  const box = new Sandbox();
  const tmux = privateTmux(box);
  const program = box.script("claude", STAND_IN);
  Object.assign(box.env, { BIN: executable(), PATH: `${program.replace(/\/claude$/, "")}:${box.env.PATH}` });
  box.write("home/.config/agent-stream/config.json", JSON.stringify({ notify: `cat >> "${box.dir}/told"` }));
  const roster = (more = {}) =>
    box.write(
      "home/.config/agent-stream/roster.json",
      JSON.stringify({ seats: [{ name: "a", cwd: box.dir, agent: "claude", task: "Do the job", ...seat, ...more }] }),
    );
  roster();
  box.write("extra", "");
  const lines = (file: string) => box.read(file).trim().split("\n");
  const fleet = async (...args: string[]) => {
    const { stdout, stderr } = await box.run(["fleet", ...args]);
    return stdout + stderr;
  };
  const report = async () => JSON.parse(await fleet("status", "--json"))[0];
  const becomes = (health: string, id: string) =>
    eventually(async () => {
      const run = (await listed(box)).find((each) => each.id === id);
      assert.equal(run.health, health, run.reason);
      assert.ok(health !== "working" || run.state.session);
      return run;
    });
  return {
    ...{ box, roster, lines, fleet, report },
    /** Runs a command that starts the seat, and waits for the new run to have this health. */
    async start(health: string, ...args: string[]) {
      const said = await fleet(...args);
      const [, id] = /started (\S+?)[\s,]/.exec(said) ?? assert.fail(said);
      return { said, ...await becomes(health, id) };
    },
    /** Kills the interactive agent, or only the recorder of a headless one. */
    async crash({ id, state }) {
      const { pid } = JSON.parse(box.read(box.record(id, "heartbeat.json")));
      if (state.format === "interactive") killTree(pid);
      else signal(pid, "SIGKILL");
      await becomes("crashed", id);
    },
    async [Symbol.asyncDispose]() {
      await fleet("down");
      await tmux[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
    },
  };
}

for (const [mode, interactive, calm] of [["an interactive", true, "idle"], ["a headless", false, "working"]] as const) {
  Deno.test(`${mode} seat that crashed comes back in its conversation, with its flags and without its task`, async () => {
    await using t = seatBox({ interactive, resume: true, model: "opus", agent_args: ["--add-dir=/x"] });
    const first = await t.start(calm, "up");
    const { session } = first.state;
    assert.match(first.said, /, fresh: it has no earlier run\n/);
    assert.equal(first.state.resume, null);
    await t.crash(first);
    assert.equal(await t.fleet("up", "--dry-run"), `a: would be started, resuming session ${session}\n`);

    const second = await t.start(calm, "up", "--tick");
    assert.deepEqual(second.state.resume, { session, status: "resumed" });
    assert.deepEqual(t.lines("pids").map(Number).map(isAlive), [false, true]);
    const call = t.lines("calls")[1];
    for (const part of [`--resume ${session}`, "--model opus", "--add-dir=/x"]) assert.ok(call.includes(part), call);
    assert.doesNotMatch(call, /Do the job/);
    assert.equal(call.includes("You were interrupted"), !interactive);
    assert.equal((await t.report()).conversation, "resumed");
    assert.match(await t.fleet("status"), /running \(\w+\) +resumed /);
    assert.match((await t.box.run(["explain", "a"])).stdout, new RegExp(`resumed session ${session}`));

    await t.fleet("down");
    await assertRebuilds(t.box, second.id);
    assert.match(await t.fleet("up", "--dry-run"), /fresh: it was stopped by a person/);
    assert.match(await t.fleet("up", "--dry-run", "--resume"), /resuming session/);
  });

  Deno.test(`${mode} seat that cannot be resumed says so once, keeps the id and backs off`, async () => {
    await using t = seatBox({ interactive, resume: true });
    const first = await t.start(calm, "up");
    const resume = { session: first.state.session, status: "failed" };
    await t.crash(first);
    t.box.write("refuse", "");
    for (let round = 0; round < 2; round++) {
      const failed = await t.start("failed", "up");
      assert.deepEqual([failed.state.resume, failed.needs_person], [resume, true]);
      assert.match(failed.reason, /^It could not resume session s\d+\. .*No conversation found/);
      await assertRebuilds(t.box, failed.id);
    }
    assert.match(await t.fleet("up"), /backing off .*could not resume.*fleet restart a/);
    assert.equal(t.lines("told").filter((line) => line.includes("could not resume")).length, 1);
    Deno.removeSync(t.box.record(""), { recursive: true });
    Deno.removeSync(t.box.path("refuse"));
    assert.deepEqual((await t.start(calm, "up")).state.resume, { ...resume, status: "resumed" });
  });
}

Deno.test("fresh is the default, and --resume asks for more", async () => {
  await using t = seatBox({ interactive: true });
  await t.crash(await t.start("idle", "up"));
  const second = await t.start("idle", "up");
  assert.match(second.said, /^a: started \S+ in tmux\n$/);
  assert.equal((await t.report()).conversation, "fresh");
  await t.crash(second);
  const resume = { session: second.state.session, status: "resumed" };
  assert.deepEqual((await t.start("idle", "up", "--resume")).state.resume, resume);
  assert.deepEqual((await t.start("idle", "restart", "a", "--resume")).state.resume, resume);
  t.roster({ resume: true });
  assert.equal((await t.start("idle", "restart", "a")).state.resume, null);
  assert.equal(t.lines("pids").map(Number).filter(isAlive).length, 1);
});

Deno.test("an agent that opens another session needs a person, and the id outlasts crashes and pruning", async () => {
  await using t = seatBox({ interactive: true, resume: true });
  const first = await t.start("idle", "up");
  const { session } = first.state;
  await t.crash(first);
  t.box.write("forget", "");
  const other = await t.start("failed", "up");
  assert.match(other.reason, /could not resume session s\d+: the agent opened another/);
  const { ok, conversation } = await t.report();
  assert.deepEqual([ok, conversation], [false, "failed"]);
  await t.crash(other);
  t.box.write("silent", "");
  const silent = await t.start("unknown", "up");
  assert.deepEqual(silent.state.resume, { session, status: "pending" });
  await t.crash(silent);
  assert.equal((await t.box.run(["prune", "--older-than", "0s"])).code, 0);
  assert.deepEqual((await listed(t.box)).flatMap(({ id }) => id ?? []), [silent.id]);
  assert.match(await t.fleet("up", "--dry-run"), new RegExp(`resuming session ${session}`));
});

Deno.test("a headless seat that finishes after its resume stays finished, and is not resumed unasked", async () => {
  await using t = seatBox({ resume: true });
  await t.crash(await t.start("working", "up"));
  t.box.write("finish", "");
  await t.start("done", "up");
  await t.box.run(["prune", "--older-than", "0s"]);
  assert.equal(await t.fleet("up"), "a: left alone: finished\n");
  t.roster({ restart: "always" });
  assert.match(await t.fleet("up", "--dry-run"), /fresh: its last run came to its own end/);
  t.box.write("forget", "");
  assert.match((await t.start("unconfirmed", "restart", "a", "--resume")).reason, /could not resume/);
});

Deno.test("a seat that crashed, came back and finished within one second stays finished", async () => {
  await using t = seatBox({ resume: true });
  const crashed = await t.start("working", "up");
  await t.crash(crashed);
  t.box.write("finish", "");
  const finished = await t.start("done", "up");
  const second = crashed.state.started_at;
  for (const [{ id }, ms] of [[crashed, 300], [finished, 800]]) {
    const file = t.box.record(id, "state.json");
    const state = JSON.parse(t.box.read(file));
    t.box.write(file, JSON.stringify({ ...state, started_at: second, ended_at: state.ended_at && second }));
    const written = new Date(Date.parse(second) + ms);
    Deno.utimeSync(file, written, written);
  }
  assert.deepEqual((await listed(t.box)).filter((run) => run.needs_person), []);
  assert.equal(await t.fleet("up"), "a: left alone: finished\n");
  await t.box.run(["prune", "--older-than", "0s"]);
  assert.deepEqual((await listed(t.box)).map(({ id }) => id), [finished.id]);
  assert.equal(await t.fleet("up"), "a: left alone: finished\n");
});

Deno.test("a seat is not resumed into a conversation that another run has open", async () => {
  await using t = seatBox({ resume: true });
  t.box.write("forget", "");
  await t.crash(await t.start("working", "up"));
  await t.box.run(["run", "--detach", "--name", "b", "--agent", "claude", "--cwd", t.box.dir, "Talk"]);
  await eventually(async () => (await listed(t.box)).find(({ name }) => name === "b").state.session === "other");
  assert.match(await t.fleet("up"), /has its conversation open/);
  assert.equal(t.lines("calls").length, 2);
  await t.box.run(["stop", "b"]);
});

Deno.test("a seat that cannot be resumed at all says why it is fresh", async () => {
  await using t = seatBox({ interactive: true, resume: true });
  await t.crash(await t.start("idle", "up"));
  for (
    const [change, why] of [
      [{ command: ["claude", "--model", "opus"] }, /resuming session/],
      [{ command: ["claude", "Do the job"] }, /fresh: its "command" may hold a prompt/],
      [{ command: ["sleep", "600"] }, /fresh: a command of its own cannot be resumed/],
      [{ command: ["claude", "-p"], interactive: false }, /fresh: a command of its own cannot be resumed/],
      [{ cwd: "/" }, /fresh: its last run was in another folder/],
      [{ resume: "yes" }, /"resume" must be true or false/],
    ] as const
  ) {
    t.roster(change);
    assert.match(await t.fleet("up", "--dry-run"), why);
  }
  t.roster({ task: undefined });
  t.box.write("extra", ',"transcript_path":"/never/saved.jsonl"');
  await t.crash(await t.start("idle", "restart", "a"));
  t.box.write("silent", "");
  const third = await t.start("unknown", "up");
  assert.equal(third.state.why_fresh, "its last run never had a prompt");
  await t.crash(third);
  assert.match(await t.fleet("up", "--dry-run"), /fresh: its last run never named a session/);
});
