import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive } from "../support/processes.ts";
import { terminal } from "../support/tmux.ts";
import { assertOneLineError } from "./workers.ts";

Deno.test("a detached run prints its id, has a record at once, and outlives its terminal", async () => {
  await using crew = new Crew();
  crew.script("held", `${HELD}; echo finished`);
  const script = `id=$("$0" run --detach --agent text -- held); cp "$AGENT_STREAM_HOME/runs/$id/state.json" seen; cat`;
  await using term = await terminal(crew, ["sh", "-c", script, executable()]);
  const { id } = await eventually(() => JSON.parse(crew.read("seen")));
  await term.hangUp();
  await eventually(() => !isAlive(term.pid));
  crew.write("go", "");
  await crew.ok(["wait", id]);
  assert.equal(await crew.ok(["read", id]), "finished\n");
});

Deno.test("a detached run that cannot start says why, with the status of an attached one", async () => {
  await using crew = new Crew();
  const start = (...args: string[]) => crew.run(["run", "--detach", "--agent", "text", ...args]);
  assertOneLineError(await start("--", "no-such-program"), 127, /not found/);
  assertOneLineError(await start("--name", "a/b", "--", "true"), 2, /--name takes/);
  assertOneLineError(await start("--worktree", "--", "true"), 2, /needs a git repository/);
});

Deno.test("one of several runs that race for a name gets it, and a crash or an ending frees it", async () => {
  await using crew = new Crew();
  const start = () => crew.run(["run", "--detach", "--name", "only", "--agent", "text", "--", "sh", "-c", HELD]);
  const [winner, ...losers] = (await Promise.all([start(), start(), start()])).sort((a, b) => a.code - b.code);
  for (const loser of losers) assertOneLineError(loser, 2, /already called "only"/);
  assert.deepEqual([...Deno.readDirSync(crew.record(""))].map(({ name }) => name), [winner.stdout.trim()]);

  await crew.crash(winner.stdout.trim());
  await crew.ok(["wait", "only", "--until", "crashed"]);
  await crew.shell("second", "true", "--name", "only");
  await crew.ended("second");
  await crew.shell("third", "echo third", "--name", "only");
  await crew.ended("third");
  assert.equal(await crew.ok(["read", "only"]), "third\n");
});

Deno.test("runs in worktrees leave the checkout alone, and end by saying where they are and what changed", async () => {
  await using crew = new Crew();
  crew.write("repo/src/a.txt", "one\n");
  const git = async (...args: string[]) => (await crew.run(args, { program: "git", cwd: "repo" })).stdout;
  await git("init", "-q");
  await git("add", ".");
  await git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "first");
  const start = (id: string, script: string) =>
    crew.ok(["run", "--id", id, "--worktree", "--agent", "text", "--", "sh", "-c", script], { cwd: "repo/src" });
  const [pane] = await Promise.all([start("edits", "echo two >> a.txt; touch b.txt"), start("looks", "cat a.txt")]);

  const { path, branch, changes } = crew.json("edits").worktree;
  assert.equal(changes, "1 file changed (+1 -0), 1 new file, not all committed: src/a.txt, src/b.txt");
  assert.equal(crew.read(path, "src/a.txt"), "one\ntwo\n");
  for (const told of ["worktrees/edits", branch, "1 file changed"]) assert.ok(pane.includes(told), pane);
  assert.equal(crew.json("looks").worktree.changes, "no changes");
  assert.equal(await git("status", "--porcelain"), "");
  assert.match(await git("branch"), /agent-stream\/edits\n.*agent-stream\/looks\n/);
  assert.ok(!existsSync(crew.path("repo/src/b.txt")));
});

Deno.test("--timeout ends a busy run and --idle-timeout only a quiet one, as failed and with the reason", async () => {
  await using crew = new Crew();
  const chatty = 'echo $$ > "$run/pid"; while [ -d home ]; do echo tick; sleep 0.1; done';
  await Promise.all([
    crew.shell("busy", chatty, "--timeout", "3s", "--idle-timeout", "2s"),
    crew.shell("quiet", 'echo $$ > "$run/pid"; exec sleep 600', "--idle-timeout", "1s"),
  ]);
  const { code, stdout } = await crew.run(["wait", "busy", "quiet"]);
  assert.match(stdout, /^busy failed: .* --timeout of 3s.*\nquiet failed: .* --idle-timeout of 1s/);
  assert.equal(code, 1);
  for (const id of ["busy", "quiet"]) assert.ok(!isAlive(await crew.pid(id)));
});
