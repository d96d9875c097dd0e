import assert from "node:assert/strict";
import { repository } from "../e2e/merge-world.ts";
import { eventually } from "../support/eventually.ts";
import { isAlive, killTree } from "../support/processes.ts";

/** Shell that notes its pid in `held`, and waits for `go`. */
const hold = (box) => `echo $$ > ${box.path("held")}; until [ -e ${box.path("go")} ]; do sleep 0.1; done`;
const held = (box) => eventually(() => Number(/\d+/.exec(box.read("held"))[0]));

/** Starts a merge, and holds it when git has written some of the user's files and not the last. */
async function heldHalfway() {
  const box = await repository("echo 'z filter=slow' > .gitattributes; echo old > z; echo b > b; echo gone > gone");
  await box.task("r", "echo new | tee a.txt b z; rm gone; mkdir d; echo new > d/new");
  await box.sh(`git config filter.slow.smudge '${hold(box)}; cat'`);
  const before = await box.mine();
  const merge = box.spawn(["merge", "r"]);
  const pid = await held(box);
  assert.equal(box.read("repo/a.txt"), "new\n");
  return { box, before, merge, pid };
}

Deno.test("a merge that is killed while the files change still ends wholly merged", async () => {
  const { box, merge } = await heldHalfway();
  await using _box = box;
  merge.kill("SIGKILL");
  await merge.wait();
  box.write("go", "");
  await eventually(() => box.sh("test ! -e .git/index.lock"));
  assert.equal(await box.sh("git status --porcelain; git show HEAD:z"), "new");
  assert.deepEqual((await box.merge("r")).said, { r: "already-merged" });
});

Deno.test("if git is killed too, the next merge puts the files back, but for one that the user has edited", async () => {
  const { box, before, merge, pid } = await heldHalfway();
  await using _box = box;
  killTree(merge.pid);
  await eventually(() => assert.ok(!isAlive(pid)));
  box.write("go", "");
  box.write("repo/b", "mine\n");
  const { said, stderr } = await box.merge("r");
  assert.deepEqual([said, box.read("repo/b")], [{ r: "in-the-way" }, "mine\n"]);
  assert.match(stderr, /now undone/);
  await box.sh("git checkout b; test ! -e d");
  assert.equal(await box.mine(), before);
});

Deno.test("a move that dies between the ref and the index is finished", async () => {
  await using box = await repository();
  await box.task("r", "echo new > a.txt");
  const git = await box.sh("command -v git");
  box.script("git", `${git} "$@"; s=$?; case "$*" in *"agent-stream: merge"*) kill -9 $PPID;; esac; exit $s`);
  assert.deepEqual((await box.merge("r")).said, { r: "merged" });
  assert.equal(await box.sh("test ! -e .git/index.lock; git status --porcelain; cat a.txt"), "new");
});

Deno.test("a merge that is stopped or killed in its check changes nothing, and leaves nothing for long", async () => {
  await using box = await repository();
  await box.task("r", "touch new");
  const before = await box.mine();
  for (const signal of ["SIGINT", "SIGKILL"]) {
    box.write("held", "");
    const merge = box.spawn(["merge", "r", "--verify", hold(box)]);
    const pid = await held(box);
    merge.kill(signal);
    assert.equal((await merge.wait()).code, signal === "SIGINT" ? 130 : 137);
    assert.equal(await box.mine(), before);
    if (signal === "SIGKILL") assert.deepEqual((await box.merge("r")).said, { r: "merged" });
    assert.equal(isAlive(pid), false);
  }
  assert.equal(await box.sh(`ls ${box.streamHome}/merges; git worktree list | grep -c .`), "2");
});

Deno.test("a second merge waits its turn, and a commit made during a check is checked too", async () => {
  await using box = await repository();
  await box.task("one", "touch one");
  await box.task("two", "touch two");
  const first = box.spawn(["merge", "one", "--verify", `${hold(box)}; echo $(ls) >> ${box.path("seen")}`]);
  await held(box);
  const second = box.spawn(["merge", "two"]);
  await eventually(() => assert.match(second.stderr, /waiting for another merge/));
  await box.sh("touch mine; git add mine; git commit -qm mine; touch ../go");
  assert.deepEqual([(await first.wait()).code, (await second.wait()).code], [0, 0]);
  assert.equal(box.read("seen"), "a.txt one\na.txt mine one\n");
  assert.equal(await box.sh("git status --porcelain; echo $(git ls-files)"), "a.txt mine one two");
});
