import assert from "node:assert/strict";
import { assertRebuilds, becomes, privateTmux } from "../recorder/interactive/seats.ts";
import { executable, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";

const sh = (script: string) => ["sh", "-c", script];

Deno.test("a seat's words arrive untouched, and its exit status ends its record and closes its window", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  const words = [";", "a;", "b\\;", "#{pane_id}", "$(touch pwned)", "", "-x", "~"];
  const cwd = box.path("odd #{dir};");
  Deno.mkdirSync(cwd);
  box.script("say", 'printf "%s\\n" "$@" > words');
  const up = await tmux.up(
    { name: "fine", cwd, command: ["say", ...words] },
    { name: "bad", command: sh("echo no such model; exit 3") },
    { name: "absent", command: ["no-such-program"] },
  );
  assert.match(up.stdout + up.stderr, /cannot start "no-such-program": not found/);
  await becomes(box, "done", "fine");
  assert.equal(box.read(cwd, "words"), `${words.join("\n")}\n`);
  const { id, reason } = await becomes(box, "failed", "bad");
  assert.match(reason, /exit status 3: no such model/);
  await assertRebuilds(box, id);
  await eventually(async () => await tmux.run("list-windows", "-a") === "");
});

Deno.test("a seat that does not report is unknown however busy, and crashed once killed", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  await tmux.up({ name: "busy", command: sh("while :; do :; done") }, { name: "quiet", command: ["sleep", "300"] });
  const { id } = await becomes(box, "unknown", "busy");
  await eventually(() => JSON.parse(box.read(box.record(id, "heartbeat.json"))).beat > 0);
  await becomes(box, "unknown", "busy");
  const { pid } = JSON.parse(box.read(box.record(id, "heartbeat.json")));
  assert.equal(await tmux.run("display-message", "-p", "-t", "agent-stream:busy", "#{pane_pid}"), String(pid));
  Deno.kill(pid, "SIGKILL");
  await becomes(box, "crashed", "busy");
  await becomes(box, "unknown", "quiet");
  await tmux.run("kill-server");
  await becomes(box, "crashed", "quiet");
});

Deno.test("a seat's hooks go into its own record, and stop closes only its window", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  const asks = { session_id: "s", hook_event_name: "PermissionRequest", tool_name: "Edit" };
  const hook = `'${executable()}' hook < ${box.write("asks.json", JSON.stringify(asks))}; sleep 300`;
  box.script("claude", hook);
  await tmux.up(
    { name: "direct", agent: "claude" },
    { name: "wrapped", command: sh("claude; true") },
    { name: "inline", command: sh(hook) },
  );
  const { id } = await becomes(box, "blocked", "direct");
  await becomes(box, "blocked", "wrapped");
  await becomes(box, "blocked", "inline");
  assert.equal([...Deno.readDirSync(box.record(""))].length, 3);
  assert.match((await box.run(["answer", "direct", "allow"])).stderr, /agent-stream attach \d/);
  assert.match((await box.run(["explain", "direct"])).stdout, /agent-stream attach \d/);

  const { pid } = JSON.parse(box.read(box.record(id, "heartbeat.json")));
  assert.equal((await box.run(["stop", "direct"])).code, 0);
  assert.ok(!isAlive(pid));
  await becomes(box, "cancelled", "direct");
  assert.deepEqual((await tmux.run("list-windows", "-F", "#W")).split("\n").sort(), ["inline", "wrapped"]);
});

Deno.test("attach finds a seat's window whatever it is called now", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  await tmux.up({ name: "a", command: ["sleep", "300"] });
  await tmux.up({ name: "b", command: ["sleep", "300"] });
  await tmux.run("rename-window", "-t", "agent-stream:b", "renamed");
  await tmux.run("rename-window", "-t", "agent-stream:a", "b");
  // From a window of another server, which gives it a terminal.
  await tmux.run("-L", "outer", "new-session", "-d", executable(), "fleet", "attach", "b");
  try {
    await eventually(async () => assert.equal(await tmux.run("list-clients", "-F", "#W"), "renamed"));
  } finally {
    await tmux.run("-L", "outer", "kill-server");
  }
});

Deno.test("a window that has no record is taken over, and not started a second time", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  const seat = { name: "pair", command: ["sleep", "300"] };
  await tmux.up(seat);
  const { id } = await becomes(box, "unknown", "pair");
  const panes = await tmux.run("list-panes", "-a", "-F", "#{pane_pid}");
  await eventually(() => Deno.remove(box.record(id), { recursive: true }));
  assert.match((await tmux.up(seat)).stdout, /pair: left alone/);
  assert.equal(await tmux.run("list-panes", "-a", "-F", "#{pane_pid}"), panes);
  await box.run(["stop", "pair"]);
  assert.ok(!isAlive(Number(panes)));
});

Deno.test("a seat keeps its name from other runs, and is in no pane or run of whoever started it", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  Object.assign(box.env, { HERDR_ENV: "1", HERDR_PANE_ID: "p1", CLAUDECODE: "1" });
  await tmux.up({ name: "pair", command: sh("env > seen; exec sleep 300") });
  const seen = await eventually(() => /^PATH=/m.test(box.read("seen")) && box.read("seen"));
  assert.doesNotMatch(seen + await tmux.run("show-environment", "-g"), /^(HERDR_|CLAUDECODE)/m);
  const namesake = () => box.run(["run", "--name", "pair", "--agent", "text", "--", "true"]);
  assert.match((await namesake()).stderr, /already called "pair"/);
  await box.run(["stop", "pair"]);
  assert.equal((await namesake()).code, 0);
});

Deno.test("seats that died a moment ago are brought back by the very next up", async () => {
  await using box = sandbox();
  await using tmux = privateTmux(box);
  const seats = ["a", "b", "c"].map((name) => ({ name, command: ["sleep", "300"] }));
  await tmux.up(...seats);
  await becomes(box, "unknown", "c");
  const pids = (await tmux.run("list-panes", "-a", "-F", "#{pane_pid}")).split("\n").map(Number);
  await tmux.run("kill-server");
  await eventually(() => !pids.some(isAlive));
  assert.equal((await tmux.up(...seats)).stdout.match(/started/g)?.length, 3);
});
