import assert from "node:assert/strict";
import { RESULT } from "./workers.ts";
import { repository } from "./merge-world.ts";

Deno.test("the user's edited, untracked and ignored files stop a merge only where they are in its way", async () => {
  await using box = await repository("echo secret > .gitignore; echo b > b.txt");
  await box.task("r", "echo new > a.txt; mkdir d; echo 1 > d/x; echo 2 > secret; git add -f secret");
  await box.sh("echo mine > a.txt; echo mine > d; echo mine > secret; echo staged > b.txt; git add b.txt");
  const before = await box.mine();
  const { code, results: [{ code: cause, files }] } = await box.merge("r");
  assert.deepEqual([code, cause, files, await box.mine()], [1, "in-the-way", ["a.txt", "d", "secret"], before]);
  await box.sh("git checkout a.txt; rm d secret");
  assert.deepEqual((await box.merge("r")).said, { r: "merged" });
  assert.equal(await box.sh("git status --porcelain; cat a.txt"), "M  b.txt\nnew");
  await box.sh(`echo more > ${box.tree("r")}/b.txt`);
  await box.merge("r");
  assert.match((await box.run(["explain", "r"])).stdout, /Not merged: it would overwrite/);
});

Deno.test("a detached HEAD, a missing identity and a locked index are named, and hooks do not run", async () => {
  await using box = await repository();
  await box.task("r", "git mv a.txt renamed");
  const obstacles = {
    "no-branch": ["git switch -q --detach", "git switch -q main"],
    "no-identity": ["git config --global --unset user.email", "git config --global user.email t@example.com"],
    "checkout-busy": ["touch .git/index.lock", "rm .git/index.lock"],
  };
  const before = await box.mine();
  for (const [cause, [make, clear]] of Object.entries(obstacles)) {
    await box.sh(make);
    assert.deepEqual([(await box.merge("r")).said, await box.mine()], [{ r: cause }, before]);
    await box.sh(clear);
  }
  await box.sh(`mkdir -p .git/hooks; for hook in pre-commit post-checkout post-merge reference-transaction; do
    printf '#!/bin/sh\\nexit 1' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`);
  assert.deepEqual((await box.merge("r", "--verify", "test -e renamed")).said, { r: "merged" });
});

Deno.test("a check on the result that is missing, killed, floods or hangs is no pass", async () => {
  await using box = await repository();
  await box.task("r", "touch new");
  const before = await box.mine();
  for (
    const [check, reason, ...options] of [
      ["no-such-check", /127/],
      ["kill -9 $$", /137/],
      ["trap 'exit 0' TERM; yes", /more than 32 MiB/],
      ["trap 'exit 0' TERM; sleep 300 & wait", /did not end/, "--timeout", "1s"],
    ]
  ) assert.match((await box.merge("r", "--verify", check, ...options)).results[0].reason, reason);
  assert.equal(await box.mine(), before);
});

Deno.test("the check gets the run's set-up and included files, and a stale pass is not verified", async () => {
  await using box = await repository("printf '.env\\nbuilt\\n' > .gitignore; echo .env > .worktreeinclude; touch .env");
  await box.task("r", "touch new", "--setup", "touch built", "--verify", "test -e built && test -e .env");
  await box.sh("touch later", box.tree("r"));
  assert.deepEqual((await box.merge("--verified")).said, { r: "stale-pass" });
  assert.deepEqual((await box.merge("r")).said, { r: "merged" });
});

Deno.test("in a worktree shared through send, an open run refuses and the latest counts", async () => {
  await using box = await repository();
  box.script(
    "claude",
    `echo '{"type":"system","subtype":"init","session_id":"s1","tools":[]}'
    if [ -e first ]; then touch broken; until [ -e ${box.path("go")} ]; do sleep 0.1; done; fi; touch first; ${RESULT}`,
  );
  await box.run(["run", "--id", "r", "--agent", "claude", "--worktree", "--verify", "test ! -e broken", "task"]);
  const next = (await box.run(["send", "--detach", "r", "more"])).stdout.trim();
  assert.deepEqual((await box.merge("r")).said, { r: "still-open" });
  assert.match((await box.run(["discard", "r"])).stderr, /may still change the worktree/);
  box.write("go", "");
  await box.run(["wait", next]);
  assert.deepEqual((await box.merge("--verified")).said, { [next]: "not-verified" });
});

Deno.test("work inside a submodule is neither left behind nor discarded", async () => {
  const add = "git -c protocol.file.allow=always submodule -q";
  await using box = await repository(
    `git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib; ${add} add "$PWD/../lib" lib`,
  );
  await box.task("r", `${add} update --init; touch new lib/inside`);
  assert.deepEqual((await box.merge("r")).said, { r: "nested-work" });
  assert.equal((await box.run(["discard", "r"])).code, 1);
  await box.sh("rm lib/inside", box.tree("r"));
  assert.deepEqual((await box.merge("r")).said, { r: "merged" });
  assert.equal((await box.run(["discard", "r"])).code, 0);
  assert.equal(await box.sh("git status --porcelain; git worktree list | grep -c ."), "1");
});
