import assert from "node:assert/strict";
import { marked } from "marked";
import { displayWidth } from "../../src/base/text/width.ts";
import { runReportRows } from "../../src/ui/cards/report-run.ts";
import { stdoutContext } from "../../src/ui/pane/choose-context.ts";
import { Crew } from "../actions/control/crew.ts";
import { endedState, HOUR, openState, plant } from "../monitor/records.ts";
import { heartbeat } from "../monitor/ssh/far.ts";
import { executable, projectRoot, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { repository } from "./merge-world.ts";

const HOSTILE = "@octocat #1 <img src=x> [a](http://example.com) www.example.com | x | `` ``` :+1: **b**";

const report = async (box, ...args) => JSON.parse((await box.run(["report", "--json", ...args])).stdout);
const byId = ({ runs }) => Object.fromEntries(runs.map((run) => [run.id, run]));
const failure = (detail) => ({ format: "claude-json", result: { subtype: "error", detail, kind: "error" } });

/** Runs a printed command in a shell. */
function paste(box, command) {
  box.script("agent-stream", `exec '${executable()}' "$@"`);
  return box.run(["-c", command], { program: "sh", cwd: "home" });
}

Deno.test("thirty runs fit 80 by 24, with like causes grouped and the rest counted", async () => {
  await using box = sandbox();
  for (let n = 0; n < 12; n++) {
    const cause = failure(`Overloaded after ${n + 1}s (req_0123456789ab${n})`);
    plant(box, `same-${n}`, endedState(`same-${n}`, "error", HOUR, { ...cause, usage: { cost_usd: 1 } }));
  }
  for (let n = 0; n < 17; n++) {
    const cause = failure(`cause ${n} ${"語".repeat(90)}`);
    plant(box, `own-${n}`, endedState(`own-${n}`, "error", HOUR, { ...cause, task: "long ".repeat(40) }));
  }
  plant(box, "torn", "{");
  plant(box, "last-week", endedState("last-week", "failed", 170 * HOUR), 170 * HOUR);
  const { code, stdout } = await box.run(["report"], { env: { COLUMNS: "80" } });
  const rows = stdout.trimEnd().split("\n");
  assert.equal(code, 0);
  assert.ok(rows.length < 24 && rows.every((row) => displayWidth(row) <= 80), stdout);
  assert.match(stdout, /^Last 12h: 30 runs\nNeeds you \(1\)\n {2}\? unknown {2}torn {2}The record cannot be read/);
  assert.match(stdout, /✗ 12 failed .*Overloaded after/);
  assert.match(stdout, /Cost +at least \$12\.00 \(18 runs unknown\)/);
  const [, left, showAll] = /^More +(\d+) runs not shown +(.*)$/m.exec(stdout);
  assert.equal(Number(left) + stdout.match(/cause \d/g).length, 17);
  assert.equal((await paste(box, showAll)).stdout.match(/agent-stream explain/g).length, 30);
  assert.equal((await report(box, "--since", "8d")).runs.length, 31);
});

Deno.test("no runs, an unknown cost and bad flags are each said as such", async () => {
  await using box = sandbox();
  assert.equal((await box.run(["report"])).stdout, "Last 12h: 0 runs\nNo runs in this time.\n");
  plant(box, "free", endedState("free", "success"));
  assert.match((await box.run(["report"])).stdout, /Nothing needs you\.\n+Cost +unknown/);
  assert.equal((await report(box)).cost.usd, null);
  for (const args of [["--json", "--markdown"], ["--since", "soon"], ["free", "--since", "1h"], ["nobody"]]) {
    const { code, stderr } = await box.run(["report", ...args]);
    assert.deepEqual([code, stderr.split("\n").length], [2, 2], stderr);
  }
});

Deno.test("checked, claimed, stale and doubted work is told apart, and every printed command works", async () => {
  await using box = await repository();
  await box.task("good", "echo 1 > good", "--verify", "true");
  await box.task("said", "echo 1 > said");
  await box.task("moved", "echo 1 > moved", "--verify", "true");
  box.write(`${box.tree("moved")}/moved`, "2\n");
  await box.task("iffy", "echo 1 > iffy; echo '[asked] r1'; echo '[answered] r1 deny'");
  await box.task("clash", "echo theirs > a.txt");
  await box.task("idle", "true");
  await box.task("broke", "echo 1 > broke", "--verify", "echo two tests failed; exit 3");
  await box.sh("echo mine > a.txt; git commit -qam mine");
  await box.merge("clash");
  const { stdout } = await box.run(["report"], { env: { LINES: "60" } });
  assert.match(
    stdout,
    /Ready to merge \(4\)\n {2}✓ checked {2}good[^]*· claimed {2}said[^]*! stale {2}moved[^]*! doubted {2}iffy/,
  );
  assert.match(stdout, /Needs you \(1\)\n {2}! not merged {2}clash/);
  assert.deepEqual(byId(await report(box)).good.changes, { source: "worktree", files: ["good"], count: 1 });

  const summary = (await box.run(["report", "broke", "--markdown"])).stdout;
  assert.match(
    summary,
    /^## ❌ \*\*failed\*\* `broke`[^]*failed with exit 3[^]*check's output\n\n```text\n[^`]*two tests failed/,
  );
  assert.match(summary, /Changed 1 file \(\+1 -0\)/);
  for (const [command] of stdout.matchAll(/agent-stream .*/g)) {
    assert.equal((await paste(box, command)).code, 0, command);
  }
  assert.equal(await box.sh("cat good said moved"), "1\n1\n2");
  assert.match((await box.run(["report"])).stdout, /3 merged[^]*Ready to merge \(1\)/);
});

Deno.test("a blocked run is answered by its printed command, unless its request is too long to show", async () => {
  await using box = new Crew();
  await box.asking("job", `ask-one ask-${"x".repeat(200)}`);
  const [{ cause, next }] = (await report(box)).runs;
  assert.equal(cause, "Bash · command: rm ask-one");
  assert.equal((await paste(box, next[0])).code, 0);
  await box.asked("job", "r2");
  assert.deepEqual((await report(box)).runs[0].next, ["agent-stream explain job"]);
  assert.match((await box.run(["report", "job"])).stdout.replace(/\s/g, ""), /Itasks.*x{200}/);
  await eventually(async () => (await report(box)).waited.seconds >= 2);
  await box.ok(["answer", "job", "allow"]);
  const { waited } = await box.ended("job");
  assert.ok(waited.ms > 0 && waited.since_ms === null);
  assert.deepEqual(JSON.parse(await box.ok(["state", "--rebuild", "job"])).waited, waited);
});

Deno.test("waits add up over all requests, overlap once, and are worked out for records of 0.1.0", async () => {
  await using box = sandbox();
  const began = Date.now() - 3 * HOUR;
  const old = (id, state, steps) => {
    plant(box, id, { ...state, counts: { waits: 2 } });
    let [display, timing] = ["", ""];
    for (const [minute, lines] of steps) {
      timing += `${display.length} ${began + minute * 60_000}\n`;
      display += lines;
    }
    box.write(box.record(id, "display.txt"), display);
    box.write(box.record(id, "timing.txt"), timing);
  };
  const ask = (n) => `[wait] permission: Bash ls\n[asked] r${n}\n`;
  const allow = (n) => `[answered] r${n} allow\n`;
  const twelve = Array.from({ length: 12 }, (_, n) => [[2 * n, ask(n)], [2 * n + 1, allow(n)]]).flat();
  old("twelve", endedState("twelve", "success"), [...twelve, [30, "[wait] retry 1/3\n"], [40, "done\n"]]);
  old("overlap", endedState("overlap", "cancelled"), [[0, ask(1)], [5, ask(2)], [6, allow(1)], [
    10,
    "[end] cancelled exit 130\n",
  ]]);
  const waiting = { kind: "permission", text: "Bash ls", since: new Date(began + HOUR).toISOString() };
  old("open", openState("open", { status: "waiting", waiting }), [[0, ask(1)], [7, allow(1)], [60, ask(2)]]);
  box.write(box.record("open", "heartbeat.json"), JSON.stringify(heartbeat()));
  plant(box, "untold", endedState("untold", "success", 0, { counts: { waits: 1 } }));
  const night = await report(box);
  const minutes = ({ waited_s }) => waited_s && Math.floor(waited_s / 60 / 2) * 2;
  const { twelve: many, overlap, open, untold } = byId(night);
  assert.deepEqual([many.waited_s, overlap.waited_s, minutes(open), untold.waited_s], [720, 600, 126, null]);
  assert.match((await box.run(["report"])).stdout, /Waited +at least 2h29m in 3 runs \(1 unknown\)/);

  const released = await report(box, `${projectRoot}/fixtures/releases/0.1.0/runs/asked`);
  assert.deepEqual([released.waited.runs_unknown, released.runs[0].changes.files], [0, ["notes.txt"]]);
});

Deno.test("Markdown keeps an agent's words as code, and takes out the run's secrets", async () => {
  await using box = sandbox();
  const secret = "kq7Zp2vXw9LmT4rB8nYc";
  const script = 'printf "%s\\n" "$0" "\\`\\`\\`\\`" "# $0 $DEPLOY_TOKEN"; exit $1';
  for (const [id, exit] of [["bad", "1"], ["fine", "0"]]) {
    const run = ["run", "--id", id, "--format", "text", HOSTILE, "--", "sh", "-c", script, HOSTILE, exit];
    await box.run(run, { env: { DEPLOY_TOKEN: secret } });
  }
  for (const args of [[], ["bad"], ["fine"]]) {
    const { stdout } = await box.run(["report", "--markdown", ...args]);
    const html = marked.parse(stdout);
    assert.match(html, /@octocat/);
    assert.doesNotMatch(html.replace(/<code[^>]*>[^<]*<\/code>/g, ""), /octocat|example|#1|:\+1:|<(a|img|table)\b/);
    assert.ok(!stdout.includes(secret));
    assert.match(stdout, /\[redacted:\sDEPLOY_TOKEN\][^]*Redacted: [1-9] secrets? removed/);
  }
});

sshTest("on a board, commands name the machine and the board file, and a silent machine is never calm", async () => {
  await using box = sandbox();
  await using far = sandbox();
  await using sshd = await new Sshd().start();
  Object.assign(box.env, sshd.env);
  await far.run([
    "run",
    "--format",
    "text",
    "--",
    "sh",
    "-c",
    "echo '[tool] Edit a.c'; echo '[done] Edit'; echo no; exit 1",
  ]);
  const machines = [{ name: "here", local: true }, { name: "far", root: far.record("") }];
  const board = box.write("my board.json", JSON.stringify({ machines }));
  const { stdout } = await box.run(["report", "--board", board]);
  assert.match(stdout, /1 run on 2 machines[^]*failed {2}far:\w{8} {2}no \(exit 1\)[^]*Changed[^]*a\.c/);
  for (const [command] of stdout.matchAll(/agent-stream .*/g)) {
    assert.equal((await paste(box, command)).code, 0, command);
  }

  await sshd.stop();
  for (const args of [[], ["--markdown"], ["far:last"]]) {
    const silent = await box.run(["report", "--board", board, ...args]);
    assert.equal(silent.code, 1);
    assert.match(silent.stdout, /offline[^]*No signal[^]*agent-stream doctor --board '/);
    assert.match(silent.stdout, /Cost\W+unknown/);
    assert.doesNotMatch(silent.stdout, /Nothing needs you|No runs/);
  }
});

Deno.test("the note beside a long answer's heading moves under it on a narrow screen", async () => {
  await using box = sandbox();
  await box.run(["run", "--format", "text", "--name", "long", "--", "sh", "-c", "seq 30; exit 1"]);
  const report = JSON.parse((await box.run(["report", "long", "--json"])).stdout);
  report.details.answer = "line\n".repeat(30);
  const rows = runReportRows(report, 8, { ...stdoutContext(), width: 36 });
  assert.match(rows.join("\n"), /lines not shown/);
  assert.deepEqual(rows.filter((row) => displayWidth(row) > 36), []);
});
