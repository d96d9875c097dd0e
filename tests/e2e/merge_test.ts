import assert from "node:assert/strict";
import { assertRebuilds, listed } from "../recorder/interactive/seats.ts";
import { repository } from "./merge-world.ts";

Deno.test("of ten tasks, one lies, two conflict and two fail together: the branch ends green, and no work is lost", async () => {
  await using box = await repository(`echo 'test ! -e broken && ! { test -e left && test -e right; }' > check.sh`);
  const tasks = {
    t0: "echo 0 > zero",
    t1: "echo 1 > one; git add one; git commit -qm one; echo more > rest",
    t2: "touch broken; echo All tests pass",
    t3: "echo three > a.txt",
    t4: "echo four > a.txt",
    t5: "echo l > left",
    t6: "echo r > right",
    t7: `echo 7 > 'a b'; echo 7 > ./-n; echo 7 > 'x\ny'; echo 7 > '*'`,
    t8: "printf '\\0\\377' > binary; seq 100000 > long",
    t9: "mkdir deep; echo 9 > deep/nine",
  };
  for (const [id, script] of Object.entries(tasks)) await box.task(id, script, "--verify", "sh check.sh");
  const before = await box.mine();
  const all = (status) => Object.fromEntries(Object.keys(tasks).map((id) => [id, status]));

  const dry = await box.merge("--verified", "--dry-run");
  assert.deepEqual(dry.said, { ...all("would-merge"), t2: "not-verified", t4: "conflict" });
  assert.deepEqual([dry.code, dry.results[4].conflicts_with, dry.results[4].files], [1, ["t3"], ["a.txt"]]);
  assert.equal(await box.mine(), before);

  const { code, said } = await box.merge("--verified");
  assert.deepEqual(said, { ...all("merged"), t2: "not-verified", t4: "conflict", t6: "check-failed" });
  assert.equal(code, 1);
  assert.equal(
    await box.sh("sh check.sh; git status --porcelain; cat a.txt one rest ./-n x?y"),
    "three\n1\nmore\n7\n7",
  );
  const rows = await listed(box);
  const row = (id) => rows.find((each) => each.id === id);
  assert.deepEqual([row("t0").state.disposition.status, row("t6").state.disposition.status], ["merged", "not-merged"]);
  assert.match(row("t0").reason, /Merged into main/);
  await assertRebuilds(box, "t0");

  await box.run(["prune", "--keep", "0"]);
  assert.equal(await box.sh("ls", `${box.streamHome}/worktrees`), "t2\nt4\nt6");
  assert.equal(await box.sh("cat t2/broken t4/a.txt t6/right", `${box.streamHome}/worktrees`), "four\nr");
  assert.equal(await box.sh("git worktree list | grep -c ."), "4");
});

Deno.test("a discarded run loses its worktree, and the printed command brings all of its work back", async () => {
  await using box = await repository();
  await box.task("r", "echo 1 > one; git add one; git commit -qm one; echo 2 > two");
  box.write("home/.gitconfig", "[user]\nuseConfigOnly = true\n");
  const { code, stdout, stderr } = await box.run(["discard", "r"]);
  assert.equal(code, 0, stderr);
  assert.equal(await box.sh(`ls -A ${box.streamHome}/worktrees; git branch`), "* main");
  assert.match((await listed(box))[0].reason, /Discarded/);
  assert.equal((await box.run(["discard", "r"])).stdout, stdout);
  assert.deepEqual((await box.merge("r")).said, { r: "discarded" });
  assert.match((await box.run(["prune", "--keep", "0"])).stdout, /removed 1 run/);
  assert.equal(await box.sh(`${stdout.split("back: ")[1]}git show agent-stream/r:one agent-stream/r:two`), "1\n2");
});
