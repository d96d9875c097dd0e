import assert from "node:assert/strict";
import { HerdrRows } from "../../../src/monitor/herdr/herdr-rows.ts";
import { localShell, remoteShell } from "../../../src/monitor/herdr/shell.ts";
import { SshConnection } from "../../../src/monitor/ssh/connection.ts";
import { far, LOGIN } from "../ssh/far.ts";
import { sandbox } from "../../support/cli.ts";
import { eventually } from "../../support/eventually.ts";
import { sshTest } from "../../support/sshd.ts";

const MACHINE = { name: "here" };

function agent(terminal_id, agent_status, more = {}) {
  return { terminal_id, agent: "claude", agent_status, pane_id: "w1:p3", state_change_seq: 1, ...more };
}

function listing(...agents) {
  return `cat <<'END'\n${JSON.stringify({ id: "cli:agent:list", result: { type: "agent_list", agents } })}\nEND`;
}

function failing(code) {
  return `echo '{"id":"cli","error":{"code":"${code}","message":"sorry"}}' >&2; exit 1`;
}

/** The text of a stand-in `herdr`. Like the real one, it takes a stray flag for a usage error. */
function standIn(main, side = failing("server_not_running")) {
  const sessions = { sessions: [{ name: "default", default: true }, { name: "my side" }] };
  return `case "$*" in\n"agent list") ${main}\n;;\n"--session my side agent list") ${side}\n;;
"session list --json") echo '${JSON.stringify(sessions)}';;\n*) exit 2;;\nesac`;
}

function watch(box, current = []) {
  const shell = (script) => localShell(`HOME=${box.home} PATH=${box.path("bin")}:/usr/bin:/bin\n${script}`);
  const supplement = new HerdrRows("here", shell, 0);
  return (check, machine = MACHINE) =>
    eventually(async () => {
      const rows = await supplement.rows(machine, { current, history: [] });
      return check(rows) !== false && rows;
    });
}

const healths = (rows) => rows.map(({ id, health }) => `${id} ${health}`).join(", ");

Deno.test("Herdr's agents are listed as its opinion, except those that have a record", async () => {
  await using box = sandbox();
  const main = listing(
    agent("a", "blocked", { name: "re\x1b[2Jviewer" }),
    agent("b", "done"),
    agent("c", "constructor"),
    agent("ours", "working", { agent: "agent-stream" }),
    agent("hooked", "idle", { agent_session: { value: "s1" } }),
  );
  box.script("herdr", standIn(main, listing(agent("a", "working", { screen_detection_skipped: true }))));
  const until = watch(box, [{ open: true, state: { session: "s1" } }]);
  const rows = await until((rows) => assert.equal(healths(rows), "a blocked, b idle, c unknown, a working"));
  assert.equal(new Set(rows.map(({ key }) => key)).size, 4);
  assert.deepEqual([rows[0].name, rows[0].needsPerson, rows[0].since], ["reviewer", true, null]);
  assert.equal(rows[0].reason, "Herdr's opinion, read off the screen: claude in pane w1:p3 is blocked.");
  assert.match(rows[1].reason, /idle and not yet looked at, which is also its guess when it cannot tell/);
  assert.equal(rows[3].reason, "Herdr's opinion: claude in pane w1:p3 of session my side is working.");
  await until((rows) => assert.deepEqual(rows, []), { name: "another" });
});

Deno.test("an agent keeps its row as it changes, and turns unknown while Herdr cannot be asked", async () => {
  await using box = sandbox();
  const until = watch(box);
  await until(([row]) => assert.match(row.reason, /herdr is not on the PATH/));
  box.script("herdr", standIn(listing(agent("a", "working"))));
  const [first] = await until((rows) => healths(rows) === "a working");
  box.script("herdr", standIn(listing(agent("a", "blocked", { state_change_seq: 2, pane_id: "w2:p1" }))));
  const [second] = await until((rows) => healths(rows) === "a blocked");
  assert.equal(second.key, first.key);
  assert.ok(second.since > 0);

  for (
    const [behaviour, problem] of [
      [failing("protocol_mismatch"), /cannot be listed: it said protocol_mismatch: sorry\./],
      ["echo '<html>'", /it said <html>/],
      ["sleep 600", /did not answer within 2 s/],
    ]
  ) {
    box.script("herdr", standIn(behaviour));
    const rows = await until(([row]) => assert.match(row.reason, problem));
    assert.equal(healths(rows), "null unknown, a unknown");
    assert.match(rows[1].reason, /out of date: .* was blocked/);
  }
  box.script("herdr", standIn(failing("server_not_running")));
  await until((rows) => rows.length === 0);
});

Deno.test("a poll goes on without an answer that never comes, and does not ask again meanwhile", async () => {
  let asked = 0;
  const supplement = new HerdrRows("here", () => (asked++, new Promise(() => {})), 0);
  for (let polls = 0; polls < 3; polls++) {
    const [row] = await supplement.rows(MACHINE, { current: [], history: [] });
    assert.match(row.reason, /its answer is late/);
  }
  assert.equal(asked, 1);
});

sshTest("over ssh, a herdr outside the PATH is found, and one that hangs spares the connection", async () => {
  await using machine = await far();
  machine.loginWith(`PATH=/usr/bin:/bin\n${LOGIN}`);
  const install = (main) =>
    Deno.chmodSync(machine.write(`${machine.home}/.local/bin/herdr`, `#!/bin/sh\n${standIn(main)}`), 0o755);
  const connection = new SshConnection("far", machine.env);
  const supplement = new HerdrRows("here", remoteShell(connection), 0);
  const rows = () => supplement.rows(MACHINE, { current: [], history: [] });
  try {
    install("exec sleep 600");
    await eventually(async () => /did not answer/.test((await rows())[0].reason));
    install(listing(agent("a", "blocked")));
    await eventually(async () => healths(await rows()) === "a blocked");
    assert.equal(machine.logins, 1);
  } finally {
    await connection.close();
  }
});

Deno.test("a board lists Herdr's agents only for the machines that ask", async () => {
  await using box = sandbox();
  box.script("herdr", standIn(listing(agent("a", "blocked"))));
  const machines = [{ name: "with", local: true, herdr: true }, { name: "without", local: true }];
  const board = box.write("board.json", JSON.stringify({ machines }));
  await eventually(async () => {
    const rows = JSON.parse((await box.run(["list", "--json", "--board", board])).stdout);
    assert.deepEqual(rows.map(({ machine, id, health }) => [machine, id, health]), [["with", "a", "blocked"]]);
  }, { timeoutMs: 10_000 });
});
