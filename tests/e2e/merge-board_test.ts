import assert from "node:assert/strict";
import { executable, sandbox } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { terminal } from "../support/tmux.ts";
import { repository } from "./merge-world.ts";

sshTest("runs on another machine are predicted, merged and discarded, and an open board shows it", async () => {
  await using far = await repository();
  await using near = sandbox();
  await using server = await new Sshd().start();
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`).join(" ");
  const bin = far.script("as", `exec env ${variables} '${executable()}' "$@"`);
  const machines = [{ name: "far", root: far.record(""), bin }];
  near.write("home/.config/agent-stream/board.json", JSON.stringify({ machines }));
  Object.assign(near.env, server.env);
  for (const id of ["one", "two"]) await far.task(id, `echo ${id} > a.txt`, "--verify", "true");
  await using term = await terminal(near, [executable(), "board"], { columns: 140 });
  await term.waitFor("check passed");

  const dry = await near.run(["merge", "--dry-run", "far:one", "far:two"]);
  assert.match(dry.stdout, /^far:one would merge into main.*\nfar:two not merged: it conflicts with one in a.txt/);
  assert.match((await near.run(["merge", "far:one"])).stdout, /^far:one merged into main/);
  assert.match((await near.run(["discard", "far:two"])).stdout, /back, on far: git -C/);
  assert.equal(far.read("repo/a.txt"), "one\n");
  assert.match((await near.run(["explain", "far:one"])).stdout, /Merged into main/);
  await term.waitFor("Merged into main");
  await term.waitFor("Discarded");
});

Deno.test("the watcher merges and discards a run, each after asking", async () => {
  await using box = await repository();
  await box.task("r", "echo new > a.txt", "--verify", "true");
  await using term = await terminal(box, [executable(), "watch"], { columns: 100 });
  await term.waitFor("M merge");
  for (const [key, asked, done] of [["M", "y merge it", /Merged into main/], ["R", "y discard it", /work back/]]) {
    await term.keys(key);
    await term.waitFor(asked);
    await eventually(async () => {
      if ((await term.capture()).includes(asked)) await term.keys("y");
      assert.match(await term.capture(), done);
    }, { intervalMs: 700 });
  }
  assert.equal(await box.sh("cat a.txt; git worktree list | grep -c ."), "new\n1");
});
