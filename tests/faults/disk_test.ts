import assert from "node:assert/strict";
import { assertOneLineError, displayed, GATE, recorded, RESULT, shell, stateOf } from "../e2e/workers.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { diskTest, type SmallDisk } from "./small-disk.ts";

const say = (text: string) =>
  `${JSON.stringify({ type: "assistant", message: { content: [{ type: "text", text }] } })}\n`;
const lines = (count: number, width = 80) =>
  Array.from({ length: count }, (_, at) => say(`line ${at} `.padEnd(width, "word "))).join("");
/** Prints `first`, then `middle` after `go`, then `last` and its verdict after `finish`. */
const WORKER = `cat first; ${GATE}; cat middle; touch printed; ${GATE.replace("go", "finish")}; cat last; ${RESULT}; ` +
  "touch finished";
const VERDICT = `${RESULT.slice("echo '".length, -1)}\n`;

async function start(disk: SmallDisk, mode: string, middle: string, last = say("The last word.")) {
  const output = ["first", "middle", "last"].map((name, at) =>
    disk.read(disk.write(name, [say("Ready."), middle, last][at]!))
  );
  const run = disk.cli(...shell("claude", WORKER, "--stall-after", "4s", ...mode === "detached" ? ["--detach"] : []));
  await displayed(disk, "Ready.");
  await eventually(() => stateOf(disk).last_text === "Ready.");
  const { pid } = JSON.parse(recorded(disk, "heartbeat.json"));
  return {
    output: output.join("") + VERDICT,
    run,
    async go() {
      disk.write("go", "");
      await eventually(() => disk.read("printed"));
    },
    /** Lets the worker reach its end, and gives back the pane. */
    async finish() {
      disk.write("finish", "");
      await eventually(() => disk.read("finished"));
      const { code, stdout, stderr } = await run.wait();
      await eventually(() => !isAlive(pid));
      assert.deepEqual([code, stderr], [0, ""]);
      return stdout.replace(/[\s│]+/g, " ");
    },
  };
}

const explained = async (disk: SmallDisk) => JSON.parse((await disk.cli("explain", "r", "--json").wait()).stdout);
const markers = (disk: SmallDisk, ...names: string[]) => names.map((name) => Number(recorded(disk, name)));
const exists = (disk: SmallDisk, name: string) => [...Deno.readDirSync(disk.record("r"))].some((e) => e.name === name);

/** A status card repeats the line before it. */
const linesShown = (pane: string) =>
  pane.match(/(?<=line )\d+/g)!.map(Number).filter((n, at, all) => n !== all[at - 1]);

function becomes(disk: SmallDisk, health: string, reason: RegExp) {
  return eventually(async () => {
    const now = await explained(disk);
    assert.match(now.reason, reason);
    assert.equal(now.health, health);
  });
}

for (const mode of ["attached", "detached"]) {
  diskTest(
    `${mode}: on a full disk the worker carries on, and the ending is saved and tells the loss`,
    async (disk) => {
      const { go, finish, output } = await start(disk, mode, lines(4000));
      await disk.fill();
      await go();
      await becomes(disk, "stalled", /is running but cannot write the record \(no space left on device\)/);
      const pane = await finish();

      const events = recorded(disk, "events.jsonl");
      assert.ok(events.length < output.length && output.startsWith(events));
      assert.deepEqual(markers(disk, "capture", "events", "display-write", "errtee", "state", "exit"), [
        1,
        1,
        1,
        0,
        0,
        0,
      ]);
      assert.match(recorded(disk, "answer.txt"), /All done|The last word/);
      const loss = `events.jsonl lost its last ${output.length - events.length} of ${output.length} bytes`;
      assert.ok(stateOf(disk).last_warning.includes(loss));
      await becomes(disk, "done", /part of the record was lost/);
      assert.match((await disk.cli("follow", "r").wait()).stdout, /capture +failed: events.jsonl lost its last/);
      if (mode === "detached") return;
      assert.deepEqual(linesShown(pane), [...Array(4000).keys()]);
      for (const text of ["The last word.", loss, "display.txt lost", "capture failed"]) {
        assert.ok(pane.includes(text), text);
      }
    },
  );

  diskTest(`${mode}: nothing is lost when the space comes back`, async (disk) => {
    const { go, finish, output } = await start(disk, mode, lines(2000));
    await disk.fill();
    await go();
    await becomes(disk, "stalled", /cannot write the record/);
    await disk.makeRoom();
    await displayed(disk, "the record can be written again");
    const pane = await finish();

    assert.ok(recorded(disk, "events.jsonl") === output && recorded(disk, "log.txt") === output);
    assert.deepEqual(markers(disk, "capture", "events", "display-write", "state"), [0, 0, 0, 0]);
    assert.equal((await disk.cli("state", "r", "--rebuild").wait()).stdout, recorded(disk, "state.json"));
    await becomes(disk, "done", /^The agent reported success\.$/);
    if (mode === "attached") {
      assert.deepEqual(linesShown(pane), [...Array(2000).keys()]);
    }
  });

  diskTest(`${mode}: a home that turns read-only still gets its ending, and no marker claims success`, async (disk) => {
    const { go, finish, output } = await start(disk, mode, lines(10));
    await disk.makeReadOnly();
    await go();
    await becomes(disk, "stalled", /cannot write the record \(read-only file system\)/);
    const pane = await finish();

    assert.equal(recorded(disk, "events.jsonl"), output);
    for (const name of ["capture", "state", "answer.txt"]) assert.ok(!exists(disk, name), name);
    assert.match(recorded(disk, "display.txt"), /the answer could not be saved \(read-only file system\)/);
    await becomes(disk, "done", /part of the record was lost/);
    if (mode === "attached") assert.match(pane, /The last word.*could not be saved.*capture failed/);
  });

  diskTest(`${mode}: a deleted record stays deleted, and whoever waits is not told of success`, async (disk) => {
    const { go, finish } = await start(disk, mode, lines(10));
    const follow = disk.cli("follow", "r");
    await eventually(() => follow.stdout.includes("Ready."));
    const wait = disk.cli("wait", "r");
    await disk.sh('until rm -rf "$AGENT_STREAM_HOME/runs/r"; do :; done');
    await go();
    const pane = await finish();

    assert.equal((await disk.cli("list", "--json").wait()).stdout.trim(), "[]");
    assert.deepEqual([...Deno.readDirSync(disk.record(""))], []);
    assert.notEqual((await follow.wait(20_000)).code, 0);
    assert.notEqual((await wait.wait(20_000)).code, 0);
    if (mode === "attached") assert.match(pane, /line 9 .*The last word.*events.jsonl was deleted.*capture failed/);
  });
}

diskTest("output past what memory holds leaves a prefix with no hole, though the space comes back", async (disk) => {
  const { go, finish, output } = await start(disk, "attached", lines(1100, 8192));
  await disk.fill();
  await go();
  await disk.makeRoom();
  assert.match(await finish(), /line 1099 .*The last word.*capture failed/);
  assert.ok(output.startsWith(recorded(disk, "events.jsonl")));
  assert.deepEqual(markers(disk, "capture", "events"), [1, 1]);
}, "16m");

diskTest("an answer that does not fit is reported, and no part of it is left", async (disk) => {
  const answer = "word ".repeat(100_000);
  disk.write("answer", `${JSON.stringify({ type: "result", subtype: "success", is_error: false, result: answer })}\n`);
  const run = disk.cli(...shell("claude", `cat answer; ${GATE}`, "--linger", "5m"));
  await eventually(() => stateOf(disk).result !== null);
  await disk.fill();
  disk.write("go", "");
  await run.wait();
  assert.ok(!exists(disk, "answer.txt"));
  assert.match(stateOf(disk).last_warning, /the answer could not be saved \(no space left on device\)/);
  await becomes(disk, "done", /part of the record was lost/);
  assert.doesNotMatch((await disk.cli("follow", "r").wait()).stdout, /capture +failed/);
});

diskTest("a record too large to double needs no room for log.txt, unless there is stderr to add", async (disk) => {
  const output = disk.read(disk.write("output", `{"type":"keep_alive"}${" ".repeat(1000)}\n`.repeat(1200))) + VERDICT;
  await disk.cli(...shell("claude", `cat output; ${RESULT}`)).wait();
  assert.ok(recorded(disk, "log.txt") === output);
  assert.deepEqual(markers(disk, "capture"), [0]);

  await disk.sh('rm -r "$AGENT_STREAM_HOME/runs/r"');
  await disk.cli(...shell("claude", `echo noise >&2; cat output; ${RESULT}`)).wait();
  assert.ok(recorded(disk, "events.jsonl") === output && !exists(disk, "log.txt"));
  assert.deepEqual(markers(disk, "capture", "events", "errtee"), [1, 0, 0]);
  assert.match(stateOf(disk).last_warning, /log.txt, a copy of events.jsonl and stderr.txt, could not be written/);
});

diskTest("a large log.txt is not made where it would leave other runs no room", async (disk) => {
  await disk.cli(...shell("claude", `head -c 17000000 /dev/zero | tr '\\0' ' '; echo; echo noise >&2; ${RESULT}`))
    .wait();
  assert.match(stateOf(disk).last_warning, /log.txt.*it would fill the disk/);
  assert.deepEqual(markers(disk, "events", "errtee"), [0, 0]);
}, "40m");

diskTest("output that was cut short is not passed off as a text worker's answer", async (disk) => {
  await disk.cli(...shell("text", "seq -f %0100g 20000")).wait();
  assertOneLineError(await disk.cli("read", "r").wait(), 1, /no final answer was saved.*log.txt lost its last/);
});

diskTest("a run can be stopped on a full disk, and none starts on one", async (disk) => {
  await start(disk, "detached", "");
  await disk.fill();
  assertOneLineError(await disk.cli("run", "--agent", "text", "--", "touch", "started").wait(), 97, /no space left/);
  assert.throws(() => disk.read("started"));
  assert.equal((await disk.cli("stop", "r").wait()).code, 0);
  assert.equal(stateOf(disk).outcome.kind, "cancelled");
});
