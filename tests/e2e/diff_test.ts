import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Crew, HELD } from "../actions/control/crew.ts";
import { executable } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { Sshd, sshTest } from "../support/sshd.ts";
import { terminal } from "../support/tmux.ts";
import { assertOneLineError } from "./workers.ts";

class Project extends Crew {
  async sh(script, cwd = "repo") {
    const { code, stdout, stderr } = await this.run(["-ec", script, executable()], { program: "sh", cwd });
    assert.equal(code, 0, stderr);
    return stdout;
  }

  async init(more = "") {
    this.write("home/.gitconfig", "[user]\nname=t\nemail=t@example.com\n[diff]\nnoprefix=true\n");
    this.write("repo/.gitignore", ".env*\ncache/\n");
    await this.sh(`git init -q; seq 50 > old; echo a > a; echo b > gone; git add .; git commit -qm one; ${more}`);
    return this;
  }

  work(id, script, ...flags) {
    return this.run(["run", "--id", id, "--worktree", ...flags, "--agent", "text", "--", "sh", "-ec", script], {
      cwd: "repo",
    });
  }

  tree(id) {
    return `${this.streamHome}/worktrees/${id}`;
  }
}

const ODD = String.raw`git mv old "new name"; git commit -qm move; rm gone; echo more >> a; git add a; echo x > .env
printf 'caf\351\r\n\033]2;title\007##[error]x' > ./-dash; printf '\0\1\2' > bin; echo n > 'two
lines'; ln -s a link`;

Deno.test("a piped diff of an open run rebuilds all of its work, and leaves its index alone", async () => {
  await using box = await new Project().init();
  await box.work("w", `${ODD}; seq 100000 > long; cd ${box.dir}; touch ready; ${HELD}`, "--detach");
  await eventually(() => existsSync(box.path("ready")));
  const index = () => Deno.readFileSync(box.path("repo/.git/worktrees/w/index"));
  const before = index();
  await box.sh(`"$0" diff w | git apply; diff -r -x .git -x .env . ${box.tree("w")}`);
  const { files } = JSON.parse(await box.ok(["diff", "w", "--json"]));
  assert.deepEqual(files.map(({ path, from, change, kind, added }) => [path, from, change, kind, added]), [
    ["-dash", null, "added", "text", 2],
    ["a", null, "modified", "text", 1],
    ["bin", null, "added", "binary", 0],
    ["gone", null, "deleted", "text", 0],
    ["link", null, "added", "text", 1],
    ["long", null, "added", "text", 100000],
    ["new name", "old", "renamed", "text", 0],
    ["two\nlines", null, "added", "text", 1],
  ]);
  assert.match(await box.ok(["diff", "w", "--stat"]), /old -> new name\n.*two\^Jlines\n8 files \+100005 -1\n$/);
  assert.deepEqual(index(), before);
  await box.ok(["stop", "w"]);
  assert.deepEqual(box.json("w").worktree.files, [
    "-dash",
    "a",
    "bin",
    "gone",
    "link",
    "long",
    "new name",
    "old",
    "two\nlines",
  ]);
});

Deno.test("a diff says what it cannot show: a submodule's own changes, a lost worktree, or none at all", async () => {
  await using box = await new Project().init();
  await box.work("w", "git clone -q . sub; echo x >> sub/a; touch $(seq 120); git add -A; git commit -qm all");
  assert.deepEqual([box.json("w").worktree.files.length, box.json("w").worktree.files_left_out], [100, 21]);
  const nested = await box.run(["diff", "w"]);
  assert.match(nested.stdout, /\+Subproject commit/);
  assert.match(nested.stderr, /uncommitted changes inside the submodule sub\n/);
  await box.sh(`rm -rf ${box.tree("w")}; git worktree prune`);
  const kept = await box.run(["diff", "w"]);
  assert.equal(kept.stdout, nested.stdout);
  assert.match(kept.stderr, /kept in refs\/heads\/agent-stream\/w\n/);
  await box.sh("git branch -D agent-stream/w");
  assertOneLineError(await box.run(["diff", "w"]), 1, /is gone/);
  await box.ok(["run", "--id", "plain", "--agent", "text", "--", "true"]);
  assertOneLineError(await box.run(["diff", "plain"]), 1, /has no worktree/);
});

Deno.test("on a terminal, a diff goes through git's pager with its control characters spelled out", async () => {
  await using box = await new Project().init("git config core.pager 'sed s/^/paged:/'");
  await box.work("w", ODD);
  await using term = await terminal(box, ["sh", "-c", '"$0" diff w; cat', executable()], { cwd: "repo", rows: 80 });
  await term.waitFor(/paged:\+caf.\^M\npaged:\+\^\[\]2;title\^G[^]*binary file, not shown/);
});

sshTest("another machine's diff is exact, and the board shows it file by file", async () => {
  await using box = await new Project().init();
  await using sshd = await new Sshd().start();
  await box.work("w", ODD);
  const machines = [{ name: "far", root: `${box.streamHome}/runs`, bin: executable() }];
  const file = box.write("board.json", JSON.stringify({ machines }));
  const script = `"$0" diff far:w --board ${file} > far; "$0" diff w | cmp - far`;
  assert.deepEqual(await box.run(["-ec", script, executable()], { program: "sh", env: sshd.env }), {
    code: 0,
    stdout: "",
    stderr: "",
  });
  await using term = await terminal(box, [executable(), "board", file], { env: sshd.env });
  await term.waitFor("d diff");
  await term.keys("d");
  await term.waitFor(/diff far:w .*7 files[^]*old -> new name/);
  await term.keys("n", "n");
  await term.waitFor(/─\ndiff --git a\/a b\/a\n[^]*\+more[^]*2\/7 a /);
  await term.keys("h", "Enter");
  await term.waitFor(/esc back.*d diff/);
  await term.keys("d");
  await term.waitFor("n/p file");
  const on = ["run", "--on", "far", "--board", file, "--cwd", box.path("repo"), "--worktree", "--agent", "text"];
  const refused = await box.run([...on, "--base", "nope", "--", "true"], { env: sshd.env });
  assertOneLineError(refused, 2, /far: --base "nope" is not a commit/);
});

Deno.test("--base starts a worktree from another commit, and a bad one is refused", async () => {
  await using box = await new Project().init("git tag -am first first; echo later > a; git commit -qam two");
  await box.work("w", "true", "--base", "first");
  assert.equal(box.read(box.tree("w"), "a"), "a\n");
  assert.equal(await box.ok(["diff", "w", "--stat"]), "no changes\n");
  for (const ref of ["nope", "--all", "HEAD:a", "^HEAD", ""]) {
    assertOneLineError(await box.work("bad", "true", "--base", ref), 2, /is not a commit/);
  }
  assertOneLineError(await box.run(["run", "--base", "first", "--agent", "text", "--", "true"]), 2, /Add --worktree/);
});

Deno.test(".worktreeinclude copies only ignored files, as they are, and never through a link", async () => {
  await using box = await new Project().init(
    `mkdir ../outside; ln -s "$PWD/../outside" out; git add out; git commit -qm link
    rm out; mkdir -p out cache/deep; touch out/.env loose .env.no cache/deep/x; echo s > .env; chmod 700 .env; ln -s .env .env.link`,
  );
  box.write("repo/.worktreeinclude", "\ufeff.env*\r\n# comment\r\n!.env.no\r\nloose\r\ncache/\r\n");
  await box.work("w", "true");
  assert.equal(await box.sh("git ls-files -o", box.tree("w")), ".env\n.env.link\ncache/deep/x\n");
  assert.equal(Deno.statSync(`${box.tree("w")}/.env`).mode & 0o777, 0o700);
  assert.equal(Deno.readLinkSync(`${box.tree("w")}/.env.link`), ".env");
  assert.ok(!existsSync(box.path("outside/.env")));
  await box.sh("echo loose >> .gitignore");
  assertOneLineError(await box.work("exposed", "true"), 2, /does not ignore "loose"/);
  assert.ok(!existsSync(box.tree("exposed")));
  box.write("repo/.worktreeinclude", ".env\rcache/\r");
  assertOneLineError(await box.work("cr", "true"), 2, /lines end in CR/);
});

Deno.test("a discarded run still shows all of its work", async () => {
  await using box = await new Project().init();
  await box.work("w", ODD);
  const before = await box.ok(["diff", "w"]);
  await box.ok(["discard", "w"]);
  const { stdout, stderr } = await box.run(["diff", "w"]);
  assert.equal(stdout, before);
  assert.match(stderr, /kept in refs\/agent-stream\/discarded\/w\n/);
});
